package config

import (
	"crypto/rand"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Secret returns the secret that signs JWTs: the setting, or else what its file holds.
func (s Settings) Secret() (string, error) {
	if s.JWTSecret != "" {
		return s.JWTSecret, nil
	}
	if s.JWTSecretFile == "" {
		return "", errors.New("LOCKSTOCK_JWT_SECRET is not set: give it 32 bytes or more, such as the output of `openssl rand -hex 32`")
	}
	content, err := os.ReadFile(s.JWTSecretFile)
	if err != nil {
		return "", fmt.Errorf("LOCKSTOCK_JWT_SECRET_FILE: %w", err)
	}
	secret := strings.TrimSpace(strings.TrimPrefix(string(content), "\uFEFF"))
	if len(secret) < minSecretBytes {
		return "", fmt.Errorf("the secret in %s must be 32 bytes or more", s.JWTSecretFile)
	}
	return secret, nil
}

// MakeSecretFile writes a random secret to path, unless the file exists. Of several processes that try
// together one wins, and none sees half a file: it is written aside, then linked into place.
func MakeSecretFile(path string) error {
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".secret")
	if err != nil {
		return fmt.Errorf("cannot make %s: %w", path, err)
	}
	_, err = fmt.Fprintln(draft, rand.Text()+rand.Text())
	if err = errors.Join(err, draft.Sync(), draft.Close()); err == nil {
		if err = os.Link(draft.Name(), path); errors.Is(err, fs.ErrExist) {
			err = nil
		}
	}
	return errors.Join(err, os.Remove(draft.Name()))
}

// RootCAs returns the authorities that the servers' certificates must come from. Nil means the system's.
func (s Settings) RootCAs() (*x509.CertPool, error) {
	if s.TLSCAFile == "" {
		return nil, nil
	}
	content, err := os.ReadFile(s.TLSCAFile)
	if err != nil {
		return nil, fmt.Errorf("LOCKSTOCK_TLS_CA_FILE: %w", err)
	}
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM(content) {
		return nil, fmt.Errorf("LOCKSTOCK_TLS_CA_FILE: %s holds no PEM certificate", s.TLSCAFile)
	}
	return pool, nil
}
