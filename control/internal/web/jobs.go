package web

import (
	"waypost/shared/fault"
	"waypost/shared/store"
)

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
	err := x.app.Jobs.Retry(x.ctx(), x.user, x.r.PathValue("id"))
	if fault.Is(err, fault.NotFound) { // done since the page was opened
		return x.redirect(adminRoot+"/jobs", "That job no longer needs a retry.")
	}
	return x.finish(err, adminRoot+"/jobs", "The job will be tried again for a day.")
}
