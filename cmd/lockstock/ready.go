package main

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/spf13/cobra"
)

func readyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "ready",
		Short:   "Ask the instance on this machine whether it could take an order",
		Long:    "Print /readyz of the instance at LOCKSTOCK_LISTEN, and exit with 0 if it is ready. It is a health check that needs no curl.",
		Example: "  LOCKSTOCK_LISTEN=127.0.0.1:8080 lockstock ready",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			settings, err := loadSettings(cmd)
			if err != nil {
				return err
			}
			direct := http.Client{Timeout: 4 * time.Second, Transport: &http.Transport{}} // never through a proxy
			answer, err := direct.Get(localURL(settings.Listen) + "/readyz")
			if err != nil {
				return fmt.Errorf("no instance answers at %s: start one, or set LOCKSTOCK_LISTEN (%w)", settings.Listen, errors.Unwrap(err))
			}
			_, err = io.Copy(cmd.OutOrStdout(), answer.Body)
			if err = errors.Join(err, answer.Body.Close()); err == nil && answer.StatusCode != http.StatusOK {
				return exitStatus(1)
			}
			return err
		},
	}
	addConfigFlag(cmd)
	return cmd
}

// localURL is how this machine reaches an address that is listened on.
func localURL(address string) string {
	host, port, _ := net.SplitHostPort(address)
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return "http://" + net.JoinHostPort(host, port)
}
