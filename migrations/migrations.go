// Package migrations holds the schema as versioned SQL, a folder for each dialect.
//
// A name in braces, such as {orders}, takes the table prefix. MySQL cannot roll back DDL, so each of its
// files makes one change, and is safe to run twice. A released file never changes: add the next one.
package migrations

import "embed"

// Files are the migrations, under mysql/ and sqlite/.
//
//go:embed mysql sqlite
var Files embed.FS
