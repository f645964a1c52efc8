package links

// LimitScans replaces MaxScan.
func (s *Service) LimitScans(links int) { s.maxScan = links }
