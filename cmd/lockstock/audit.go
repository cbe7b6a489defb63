package main

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"lockstock/internal/audit"
)

func auditCommand() *cobra.Command {
	var asJSON bool
	var grace time.Duration
	cmd := &cobra.Command{
		Use:     "audit",
		Short:   "Check the invariants against the stored rows",
		Long:    "Recompute the invariants from the stored rows. It is safe while orders flow, and exits with 1 if one is broken.",
		Example: "  lockstock audit\n  lockstock audit --json --data lockstock-data",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if grace < 0 {
				return usagef("--grace cannot be negative")
			}
			target, err := loadTarget(cmd)
			if err != nil {
				return err
			}
			source, err := target.DatabaseOptions()
			if err != nil {
				return orDemo(err)
			}
			report, err := audit.Run(untilInterrupted(cmd), source, grace)
			if err != nil {
				return err
			}
			if asJSON {
				err = json.NewEncoder(cmd.OutOrStdout()).Encode(report)
			} else {
				err = printAudit(cmd.OutOrStdout(), report)
			}
			if err == nil && !report.OK {
				return exitStatus(1)
			}
			return err
		},
	}
	addTargetFlags(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the report as JSON")
	cmd.Flags().DurationVar(&grace, "grace", audit.DefaultGrace, "how long past its deadline an order may still be pending")
	return cmd
}

func printAudit(out io.Writer, report audit.Report) error {
	var text strings.Builder
	verdict := "ok: every invariant holds"
	for _, v := range report.Violations {
		verdict = "BROKEN"
		fmt.Fprintf(&text, "invariant %d (%s), %q: %s\n", v.Invariant, v.Meaning, v.Subject, v.Detail)
	}
	_, err := fmt.Fprintf(out, "%s%s (SKUs: %d, orders: %d)\n", &text, verdict, report.SKUs, report.Orders)
	return err
}
