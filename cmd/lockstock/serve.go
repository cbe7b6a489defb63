package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"

	"github.com/spf13/cobra"

	"lockstock/internal/app"
	"lockstock/internal/config"
)

func serveCommand() *cobra.Command {
	var sample, makeSecret bool
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the service on MySQL, Redis and RabbitMQ",
		Long:  "Run the service on MySQL, Redis and RabbitMQ. It migrates at start, and any number of instances can share the servers.",
		Example: `  export LOCKSTOCK_MYSQL_DSN='user:password@tcp(127.0.0.1:3306)/lockstock'
  export LOCKSTOCK_JWT_SECRET=$(openssl rand -hex 32)
  lockstock serve --strategy redis`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			settings, err := loadSettings(cmd)
			if err == nil && makeSecret && settings.JWTSecret == "" && settings.JWTSecretFile != "" {
				err = config.MakeSecretFile(settings.JWTSecretFile)
			}
			if err == nil {
				settings.JWTSecret, err = settings.Secret()
			}
			if err != nil {
				return err
			}
			log := slog.New(slog.NewJSONHandler(os.Stderr, &slog.HandlerOptions{Level: settings.LogLevel}))
			options := app.Options{Settings: settings.OrLocalServers(), Log: log}
			return runService(untilInterrupted(cmd), options, func(a *app.App, address net.Addr) error {
				if sample {
					if err := a.LoadSample(cmd.Context()); err != nil {
						return err
					}
				}
				log.Info("listening", "address", address.String(), "strategy", settings.Strategy, "version", version)
				return nil
			})
		},
	}
	addServiceFlags(cmd)
	cmd.Flags().BoolVar(&sample, "sample", false, "load the sample catalogue, once")
	cmd.Flags().BoolVar(&makeSecret, "make-secret", false, "write a random secret to LOCKSTOCK_JWT_SECRET_FILE if there is no such file")
	return cmd
}

// runService runs an instance until ctx ends. It calls prepare when all is connected, before the first request.
func runService(ctx context.Context, options app.Options, prepare func(*app.App, net.Addr) error) error {
	paceCollector()
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", options.Listen)
	if err != nil {
		return fmt.Errorf("cannot listen on %s: choose another address with --listen (%w)", options.Listen, errors.Unwrap(err))
	}
	a, err := app.New(ctx, options)
	if err != nil {
		if ctx.Err() != nil {
			return nil // interrupted while connecting
		}
		return err
	}
	if err = prepare(a, listener.Addr()); err == nil {
		err = a.Run(ctx, listener)
	}
	return errors.Join(err, a.Close())
}
