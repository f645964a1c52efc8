package domains

import (
	"strings"

	"waypost/shared/fault"
	"waypost/shared/link"
)

// ParseHost is NormalizeHost with an error for what is no host name.
func ParseHost(typed string) (string, error) {
	if host := NormalizeHost(typed); host != "" {
		return host, nil
	}
	return "", fault.Invalid("host", "Give a host name such as go.example.com, with no scheme, port or path.")
}

// NormalizeHost returns a host as it is stored, or "" for what is no host name.
func NormalizeHost(typed string) string {
	host, _ := link.ParseHost(strings.TrimSpace(typed))
	return host
}
