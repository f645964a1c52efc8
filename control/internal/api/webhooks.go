package api

func (a *API) webhookRoutes() {}
