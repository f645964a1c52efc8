package api

func (a *API) moveRoute() {}
