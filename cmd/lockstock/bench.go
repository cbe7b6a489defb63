package main

import (
	"context"
	"errors"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"lockstock/internal/teach/bench"
)

type benchFlags struct {
	load              bench.Load
	strategies        []string
	gathering, url    string
	chartFile         string
	instances         int
	greedyShapes      []string
	greedyConnections []int
	asJSON            bool
}

func benchCommand() *cobra.Command {
	f := benchFlags{load: bench.DefaultLoad()}
	cmd := &cobra.Command{
		Use:     "bench",
		Short:   "Race the strategies, or a running server, and audit afterwards",
		Long:    "Race the strategies on scratch data, with embedded engines where no server is configured, or drive a running server. It exits with 1 if an audit fails.",
		Example: "  lockstock bench\n  lockstock bench --strategies none,redis --stock 100\n  lockstock bench --strategies lockrow --gathering on --buyers 32 --greedy pages,made-up\n  lockstock bench --url http://127.0.0.1:8080 --data lockstock-data",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return runBench(cmd, f) },
	}
	addTargetFlags(cmd)
	flags, l := cmd.Flags(), &f.load
	flags.StringSliceVar(&f.strategies, "strategies", nil, "race these, where none is no guard at all (default: every strategy that can run)")
	flags.StringVar(&f.gathering, "gathering", "both", "group commit: on, off or both")
	flags.IntVar(&f.instances, "instances", 2, "instances that share the shop")
	flags.StringVar(&f.url, "url", "", "drive the server at this `URL` instead, on SKUs made for the run")
	flags.IntVar(&l.Buyers, "buyers", l.Buyers, "buyers, a connection each")
	flags.IntVar(&l.SKUs, "skus", l.SKUs, "SKUs to choose from")
	flags.Float64Var(&l.Skew, "skew", 0, "Zipf exponent of that choice; 0 is even")
	flags.IntVar(&l.Lines, "lines", l.Lines, "lines in an order")
	flags.Int64Var(&l.Stock, "stock", l.Stock, "units of each SKU")
	flags.Float64Var(&l.Paid, "paid", 0, "share of orders that are paid, from 0 to 1")
	flags.Float64Var(&l.Cancelled, "cancelled", 0, "share of orders that are cancelled, from 0 to 1")
	flags.Int64Var(&l.PerBuyer, "per-buyer", 0, "make it a flash sale, with this limit for each buyer")
	flags.BoolVar(&l.Whole, "whole", false, "make each checkout a whole purchase: a new buyer views the SKU, orders under a limit of 1, and pays")
	flags.Float64Var(&l.Rate, "rate", 0, "arrivals a second, timed from their planned start; 0 is a closed loop")
	flags.DurationVar(&l.Duration, "duration", l.Duration, "how long each run lasts at most")
	flags.IntVar(&l.Tries, "tries", 0, "end when each buyer has tried so many times")
	flags.IntVar(&l.Tokens, "tokens", 0, "tokens that each buyer takes beforehand; the run ends when they are used")
	flags.IntVar(&l.Carts, "carts", 0, "carts that each buyer fills beforehand; the run ends when they are ordered")
	flags.StringSliceVar(&f.greedyShapes, "greedy", nil, "add one greedy buyer, in a run for each of these `SHAPES`: all, or "+strings.Join(bench.GreedyShapes(), ", "))
	flags.IntSliceVar(&f.greedyConnections, "greedy-connections", []int{64}, "the greedy buyer's connections, from 1 to 256; a list makes a run for each")
	flags.BoolVar(&f.asJSON, "json", false, "print the report as JSON")
	flags.StringVar(&f.chartFile, "svg", "", "also draw a chart in this `FILE`")
	return cmd
}

func runBench(cmd *cobra.Command, f benchFlags) error {
	signal.Ignore(syscall.SIGPIPE) // a closed pipe must not end the program before it has cleaned up
	ctx, run := untilInterrupted(cmd), f.race
	if cmd.Flags().Changed("url") {
		run = f.visit
	}
	if cmd.Flags().Changed("greedy-connections") && len(f.greedyShapes) == 0 {
		return usagef("--greedy-connections needs --greedy, which says what that buyer sends")
	}
	report, err := run(ctx, cmd)
	if wrong, ok := errors.AsType[*bench.OptionError](err); ok {
		return usagef("--%w", wrong)
	}
	if len(report.Results) > 0 {
		err = errors.Join(err, printBench(cmd.OutOrStdout(), report, f.asJSON), saveChart(f.chartFile, report))
	}
	if err == nil && !report.OK() {
		return exitStatus(1)
	}
	return err
}

func (f benchFlags) greedy() (all []bench.Greedy) {
	if slices.Equal(f.greedyShapes, []string{"all"}) {
		f.greedyShapes = bench.GreedyShapes()
	}
	for _, shape := range f.greedyShapes {
		for _, connections := range f.greedyConnections {
			all = append(all, bench.Greedy{Shape: shape, Connections: connections})
		}
	}
	return all
}

func (f benchFlags) race(ctx context.Context, cmd *cobra.Command) (bench.Report, error) {
	if cmd.Flags().Changed("data") {
		return bench.Report{}, usagef("--data needs --url: a race runs on scratch data")
	}
	ways := map[string][]bool{"on": {true}, "off": {false}, "both": {true, false}}[f.gathering]
	if ways == nil {
		return bench.Report{}, usagef("--gathering must be on, off or both")
	}
	settings, err := loadSettings(cmd)
	if err != nil {
		return bench.Report{}, err
	}
	if !cmd.Flags().Changed("strategies") {
		f.strategies = bench.Strategies(settings)
	}
	race := bench.Race{Settings: settings, Instances: f.instances, Load: f.load, Greedy: f.greedy(), Progress: benchProgress(cmd.ErrOrStderr())}
	for _, guard := range f.strategies {
		for _, groupCommit := range ways {
			race.Contenders = append(race.Contenders, bench.Contender{Guard: guard, GroupCommit: groupCommit})
		}
	}
	paceCollector()
	return race.Run(ctx)
}

func (f benchFlags) visit(ctx context.Context, cmd *cobra.Command) (report bench.Report, err error) {
	for _, name := range []string{"strategies", "gathering", "instances"} {
		if cmd.Flags().Changed(name) {
			return report, usagef("--%s cannot go with --url: the server has its own settings", name)
		}
	}
	visit := bench.Visit{URL: f.url, Load: f.load, Greedy: f.greedy(), Progress: benchProgress(cmd.ErrOrStderr())}
	if err := visit.Check(); err != nil {
		return report, err
	}
	if visit.Shop, err = loadTarget(cmd); err != nil {
		return report, err
	}
	if visit.Shop.JWTSecret, err = visit.Shop.Secret(); err != nil {
		return report, orDemo(err)
	}
	return visit.Run(ctx)
}
