package api

func (a *API) tagRoutes() {}
