package database

import (
	"database/sql"
	"reflect"

	"gorm.io/gorm"
)

// Scan is GORM's Find for the rows that every sale reads. It looks each column's field up once, and not for each row.
// A column that can be NULL needs a pointer or a string.
func Scan[Row any](query *gorm.DB) (rows []Row, err error) {
	var row Row
	query = query.Model(&row)
	cursor, err := query.Rows()
	if err != nil {
		return nil, err
	}
	defer cursor.Close()
	columns, err := cursor.Columns()
	if err != nil {
		return nil, err
	}
	targets := make([]any, len(columns))
	for i, column := range columns {
		targets[i] = new(sql.RawBytes) // a column that Row does not have
		if field := query.Statement.Schema.LookUpField(column); field != nil {
			targets[i] = targetOf(field.ReflectValueOf(query.Statement.Context, reflect.ValueOf(&row).Elem()))
		}
	}
	for cursor.Next() {
		if err := cursor.Scan(targets...); err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	return rows, cursor.Err()
}

func targetOf(field reflect.Value) any {
	if field.Kind() == reflect.String {
		return &textTarget{field: field}
	}
	return field.Addr().Interface()
}

// A textTarget reads NULL as the empty string.
type textTarget struct {
	field reflect.Value
	text  sql.NullString
}

func (t *textTarget) Scan(value any) error {
	err := t.text.Scan(value)
	t.field.SetString(t.text.String)
	return err
}
