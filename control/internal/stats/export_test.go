package stats

// SetPageSize replaces MaxClicks as the size of a stream's pages.
func (s *Service) SetPageSize(clicks int) { s.pageSize = clicks }
