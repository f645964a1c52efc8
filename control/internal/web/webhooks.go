package web

func (s *site) webhookRoutes(root string) {}
