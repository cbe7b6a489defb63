package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"lockstock/internal/app"
	"lockstock/internal/config"
	"lockstock/internal/teach/demo"
)

const settingAnnotation = "setting"

func addConfigFlag(cmd *cobra.Command) {
	cmd.Flags().String("config", "", "read settings from this YAML `FILE`; the environment overrides it")
}

// addServiceFlags adds the flags that override a setting of the same name.
func addServiceFlags(cmd *cobra.Command) {
	addConfigFlag(cmd)
	defaults, flags := config.Defaults(), pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.String("listen", defaults.Listen, "serve HTTP on this `ADDRESS`")
	flags.String("strategy", defaults.Strategy, "guard stock with this `STRATEGY`: "+strings.Join(config.Strategies(), ", "))
	flags.Int("batch-max", defaults.BatchMax, "the most commands in one transaction; 1 is the textbook flow")
	flags.Duration("order-timeout", defaults.OrderTimeout, "the time to pay")
	flags.VisitAll(func(flag *pflag.Flag) { flag.Annotations = map[string][]string{settingAnnotation: nil} })
	cmd.Flags().AddFlagSet(flags)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("strategy", cobra.FixedCompletions(config.Strategies(), cobra.ShellCompDirectiveNoFileComp)))
}

func loadSettings(cmd *cobra.Command) (config.Settings, error) {
	flags := map[string]string{}
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if _, isSetting := flag.Annotations[settingAnnotation]; isSetting {
			flags[strings.ReplaceAll(flag.Name, "-", "_")] = flag.Value.String()
		}
	})
	if _, err := config.Load(config.Sources{Flags: flags}); err != nil {
		return config.Settings{}, usageError{err}
	}
	return config.Load(config.Sources{File: cmd.Flag("config").Value.String(), Environment: os.Environ(), Flags: flags})
}

// addTargetFlags is for the commands that work on a deployment or on a demo.
func addTargetFlags(cmd *cobra.Command) {
	addConfigFlag(cmd)
	cmd.Flags().String("data", "", "work on the demo that uses this `DIR`, not on the configured servers")
}

// loadTarget returns the options that reach the deployment or demo.
func loadTarget(cmd *cobra.Command) (app.Options, error) {
	settings, err := loadSettings(cmd)
	if err != nil {
		return app.Options{}, err
	}
	if dir := cmd.Flag("data").Value.String(); dir != "" {
		return demo.Options(settings, dir)
	}
	return app.Options{Settings: settings.OrLocalServers()}, nil
}

// orDemo adds the likely cause to a complaint that a deployment's setting is missing.
func orDemo(err error) error { return fmt.Errorf("%w; for a demo, add --data %s", err, defaultDataDir) }
