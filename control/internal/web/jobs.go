package web

import "waypost/shared/store"

type jobsView struct {
	adminFrame
	Jobs []store.Job
}

func (x *request) failedJobs() error {
	failed, err := x.app.Jobs.ListFailed(x.ctx(), x.user, x.paging())
	if err != nil {
		return err
	}
	return x.show("admin-jobs", "Jobs", &jobsView{x.adminFrame(nil, failed.NextCursor), failed.Items})
}

func (x *request) retryJob() error {
	return x.finish(x.app.Jobs.Retry(x.ctx(), x.user, x.r.PathValue("id")), adminRoot+"/jobs", "The job will be tried again for a day.")
}
