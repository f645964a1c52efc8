package setting

import (
	"fmt"

	"waypost/shared/link"
)

// CheckAddresses puts --root-url and --not-found-url in the form of a destination, and refuses one that could lead back.
func (s *Server) CheckAddresses() error {
	for flag, address := range map[string]*string{"--root-url": &s.RootURL, "--not-found-url": &s.NotFoundURL} {
		if *address == "" {
			continue
		}
		d, err := link.ParseDestination(*address)
		if err != nil {
			return fmt.Errorf("%s: %w", flag, err)
		}
		if *address = d.URL; s.BaseURL == nil {
			continue
		}
		base, _ := link.ParseDestination(s.BaseURL.String()) // if no destination can name it, none leads back
		key := d.Key()
		if d.Host == base.Host && d.Port == base.Port && !link.ReservedKey([]byte(key)) && (key != "" || address == &s.RootURL) {
			return fmt.Errorf("%s: %s is this server's root or one of its short links, which could lead back", flag, d.URL)
		}
	}
	return nil
}
