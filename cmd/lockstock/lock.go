package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"lockstock/internal/app"
	"lockstock/internal/platform/lock"
	"lockstock/internal/platform/lock/lockexec"
)

// lockRequest is the command line of `lockstock lock`.
type lockRequest struct {
	backend string
	shared  bool
	wait    time.Duration
	name    string
}

func lockBackends() []string { return []string{"redis", "lockrow", "zookeeper"} }

func lockCommand() *cobra.Command {
	var request lockRequest
	cmd := &cobra.Command{
		Use:   "lock --backend BACKEND [--shared] [--wait D] NAME -- COMMAND [ARGUMENT...]",
		Short: "Run a command while holding a distributed lock",
		Long: `Run a command while holding a distributed lock, like flock(1) across machines.

It exits with the command's status, or with 1 if the wait runs out or the lock is
lost. A lost lock stops the command and all that it started. There is no fence:
a machine that is paused past its lease can overlap with the next holder.`,
		Example: `  lockstock lock --backend redis nightly-report -- ./report.sh --full
  lockstock lock --backend zookeeper --shared --wait 30s catalogue -- ./export.sh
  lockstock lock --backend lockrow --data lockstock-data --wait 0 tea -- sleep 5`,
		DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.ArgsLenAtDash() != 1 || len(args) < 2 {
				return usagef("give one NAME, then --, then the command")
			}
			if request.name = args[0]; !cmd.Flags().Changed("wait") {
				request.wait = lock.Forever
			}
			if err := request.check(); err != nil {
				return usageError{err}
			}
			return request.run(cmd, args[1:])
		},
	}
	addTargetFlags(cmd)
	cmd.Flags().StringVar(&request.backend, "backend", "", "the `BACKEND` that keeps the lock: redis, lockrow or zookeeper")
	cmd.Flags().BoolVar(&request.shared, "shared", false, "overlap with other shared holders (zookeeper only)")
	cmd.Flags().DurationVar(&request.wait, "wait", 0, "give up after waiting for `D`; 0 does not wait (default: no limit)")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("backend", cobra.FixedCompletions(lockBackends(), cobra.ShellCompDirectiveNoFileComp)))
	return cmd
}

func (r lockRequest) check() error {
	switch {
	case !slices.Contains(lockBackends(), r.backend):
		return errors.New("--backend must be redis, lockrow or zookeeper")
	case r.shared && r.backend != "zookeeper":
		return fmt.Errorf("--shared needs --backend zookeeper: %s has only exclusive locks", r.backend)
	case r.wait < 0:
		return errors.New("--wait cannot be negative")
	}
	return lock.CheckName(r.name)
}

func (r lockRequest) run(cmd *cobra.Command, command []string) error {
	target, err := loadTarget(cmd)
	if err != nil {
		return err
	}
	locker, closeAll, err := app.OpenLocker(cmd.Context(), target, r.backend)
	if err != nil {
		return err
	}
	defer func() { _ = closeAll() }() // it could only hide the command's status

	acquire := locker.LockWithin
	if r.shared {
		acquire = locker.RLockWithin
	}
	status, err := lockexec.Job{
		Command: command,
		Acquire: func(ctx context.Context) (*lock.Held, error) { return acquire(ctx, r.wait, r.name) },
		Grace:   locker.Grace(),
	}.Run(cmd.Context())
	switch {
	case errors.Is(err, lock.ErrBusy):
		return fmt.Errorf("timed out after %v: %w; the command was not run", r.wait, err)
	case err == nil && status != 0:
		return exitStatus(status)
	}
	return err
}
