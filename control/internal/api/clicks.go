package api

func (a *API) clickRoutes() {}
