package rig

import (
	"context"
	"errors"
	"net/http"
)

// MemoryInUse returns the bytes of heap and stack that the edge holds after garbage collection.
func (in *Installation) MemoryInUse(ctx context.Context) (float64, error) {
	for range 2 { // pooled buffers survive one collection
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, in.Edge.OpsURL+"/debug/pprof/heap?gc=1", http.NoBody)
		if err != nil {
			return 0, err
		}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return 0, err
		}
		response.Body.Close()
	}
	heap, heapErr := in.Edge.Metric(ctx, "go_memstats_heap_alloc_bytes")
	stacks, stacksErr := in.Edge.Metric(ctx, "go_memstats_stack_inuse_bytes")
	return heap + stacks, errors.Join(heapErr, stacksErr)
}
