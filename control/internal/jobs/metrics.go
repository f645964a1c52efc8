package jobs

import "github.com/prometheus/client_golang/prometheus"

type metrics struct {
	done, failures *prometheus.CounterVec
	failed         prometheus.Gauge
}

func newMetrics() metrics {
	task := []string{"task"}
	return metrics{
		done:     prometheus.NewCounterVec(prometheus.CounterOpts{Name: "waypost_control_jobs_done_total", Help: "Durable jobs that this control finished."}, task),
		failures: prometheus.NewCounterVec(prometheus.CounterOpts{Name: "waypost_control_job_failures_total", Help: "Runs of a background job that failed."}, task),
		failed:   prometheus.NewGauge(prometheus.GaugeOpts{Name: "waypost_control_jobs_given_up", Help: "Durable jobs that wait for an administrator to retry them."}),
	}
}

// Metrics returns the queue's metrics, to be registered.
func (q *Queue) Metrics() []prometheus.Collector {
	return []prometheus.Collector{q.metrics.done, q.metrics.failures, q.metrics.failed}
}
