// Package metrics names everything that an instance measures.
//
// Each instance has a registry of its own. Labels come from fixed sets, never from a request.
package metrics

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// Metrics are the instruments of one instance.
type Metrics struct {
	Registry *prometheus.Registry

	Requests        *prometheus.CounterVec   // by route and outcome
	RequestSeconds  *prometheus.HistogramVec // by route
	BatchCommands   prometheus.Histogram
	BatchRetries    *prometheus.CounterVec // by reason
	LockWaitSeconds prometheus.Histogram
	LocksLost       prometheus.Counter
	FenceRejections prometheus.Counter
	OutboxAge       prometheus.Gauge
	CancelLateness  prometheus.Histogram
	ParkedMessages  prometheus.Gauge
	LogLinesDropped prometheus.Counter
	DependencyUp    *prometheus.GaugeVec // by dependency
}

// New returns instruments that have measured nothing yet.
func New() *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(registry)
	counter := func(name, help string) prometheus.CounterOpts { return prometheus.CounterOpts{Name: name, Help: help} }
	gauge := func(name, help string) prometheus.GaugeOpts { return prometheus.GaugeOpts{Name: name, Help: help} }
	histogram := func(name, help string, first float64, buckets int) prometheus.HistogramOpts {
		return prometheus.HistogramOpts{Name: name, Help: help, Buckets: prometheus.ExponentialBuckets(first, 2, buckets)}
	}
	return &Metrics{
		Registry:        registry,
		Requests:        add.NewCounterVec(counter("lockstock_requests_total", "Answers, by route and by outcome: ok, or a refusal's code."), []string{"route", "outcome"}),
		RequestSeconds:  add.NewHistogramVec(histogram("lockstock_request_seconds", "Time to answer.", 0.0005, 15), []string{"route"}),
		BatchCommands:   add.NewHistogram(histogram("lockstock_batch_commands", "Commands in a batch.", 1, 13)),
		BatchRetries:    add.NewCounterVec(counter("lockstock_batch_retries_total", "Batches that were rolled back and decided again."), []string{"reason"}),
		LockWaitSeconds: add.NewHistogram(histogram("lockstock_lock_wait_seconds", "Time that a batch waited for its locks.", 0.00025, 13)),
		LocksLost:       add.NewCounter(counter("lockstock_locks_lost_total", "Locks that were lost while a batch held them.")),
		FenceRejections: add.NewCounter(counter("lockstock_fence_rejections_total", "Writes under a lock that the version check refused.")),
		OutboxAge:       add.NewGauge(gauge("lockstock_outbox_age_seconds", "Age of the oldest message that RabbitMQ has not taken.")),
		CancelLateness:  add.NewHistogram(histogram("lockstock_cancel_lateness_seconds", "Time from an order's deadline to its cancel.", 0.125, 13)),
		ParkedMessages:  add.NewGauge(gauge("lockstock_parked_messages", "Messages in the dead-letter queue.")),
		LogLinesDropped: add.NewCounter(counter("lockstock_log_lines_dropped_total", "Log lines about refusals that were dropped in a flood.")),
		DependencyUp:    add.NewGaugeVec(gauge("lockstock_dependency_up", "1 if the dependency worked when it was last checked."), []string{"dependency"}),
	}
}
