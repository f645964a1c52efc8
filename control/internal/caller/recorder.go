package caller

import (
	"cmp"
	"net/http"
)

// Recorder notes the status of an answer, which is 0 until the answer has begun.
type Recorder struct {
	http.ResponseWriter
	Status int
}

func (r *Recorder) WriteHeader(status int) {
	r.Status = status
	r.ResponseWriter.WriteHeader(status)
}

func (r *Recorder) Write(p []byte) (int, error) {
	r.Status = cmp.Or(r.Status, http.StatusOK)
	return r.ResponseWriter.Write(p)
}

// Unwrap lets an http.ResponseController reach the connection.
func (r *Recorder) Unwrap() http.ResponseWriter { return r.ResponseWriter }
