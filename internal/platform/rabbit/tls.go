package rabbit

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"

	amqp "github.com/rabbitmq/amqp091-go"
)

// tlsConfig joins rootCAs with the TLS options in the URL, which the library ignores once it is given a config.
// Without rootCAs it returns nil, and the library reads the URL itself. The files are read for each connection,
// so a renewed certificate needs no restart.
func tlsConfig(url string, rootCAs *x509.CertPool) (*tls.Config, error) {
	uri, err := amqp.ParseURI(url)
	if err != nil || rootCAs == nil || uri.Scheme != "amqps" {
		return nil, err
	}
	config := &tls.Config{RootCAs: rootCAs.Clone(), ServerName: uri.ServerName}
	if uri.CACertFile != "" {
		authorities, err := os.ReadFile(uri.CACertFile)
		if err != nil {
			return nil, fmt.Errorf("the URL's cacertfile: %w", err)
		}
		if !config.RootCAs.AppendCertsFromPEM(authorities) {
			return nil, errors.New("the URL's cacertfile holds no PEM certificate")
		}
	}
	if uri.CertFile != "" || uri.KeyFile != "" {
		certificate, err := tls.LoadX509KeyPair(uri.CertFile, uri.KeyFile)
		if err != nil {
			return nil, fmt.Errorf("the URL's certfile and keyfile: %w", err)
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	return config, nil
}
