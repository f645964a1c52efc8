package web

func (x *request) moveLink() error { return nil }
