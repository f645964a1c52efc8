package control

import (
	"context"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"waypost/control/internal/app"
	"waypost/control/internal/parallel"
	"waypost/shared/ops"
)

// longestJob ends a run that hangs on an engine. The next run goes on where it stopped.
const longestJob = 5 * time.Minute

type jobRunner struct {
	log      *slog.Logger
	failures *prometheus.CounterVec
}

func newJobRunner(env ops.Env) jobRunner {
	return jobRunner{log: env.Log, failures: promauto.With(env.Metrics).NewCounterVec(prometheus.CounterOpts{
		Name: "waypost_control_job_failures_total", Help: "Runs of a background job that failed.",
	}, []string{"task"})}
}

// repeat runs the job now and then at its interval, until ctx ends. It logs an outage once, not at every run.
func (j jobRunner) repeat(ctx context.Context, job app.Job) {
	failures := j.failures.WithLabelValues(job.Name)
	ticker := time.NewTicker(job.Every)
	defer ticker.Stop()
	for failing := false; ; {
		run, cancel := context.WithTimeout(ctx, longestJob)
		err := parallel.Recover(func() error { return job.Run(run) })
		cancel()
		switch {
		case ctx.Err() != nil:
			return
		case err != nil:
			failures.Inc()
			if !failing {
				j.log.Warn("a background job failed and will be tried again", "job", job.Name, "error", err)
			}
		case failing:
			j.log.Info("a background job works again", "job", job.Name)
		}
		failing = err != nil
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}
