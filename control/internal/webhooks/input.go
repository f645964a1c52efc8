package webhooks

import (
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"waypost/control/internal/input"
	"waypost/shared/fault"
	"waypost/shared/link"
	"waypost/shared/store"
)

const maxURL = 2048

// Input is a new webhook, or the changes to one.
type Input struct {
	URL      input.Field[string]
	Events   input.Field[[]string]
	Disabled input.Field[bool]
}

// apply checks the input and stores it in the webhook.
func (s *Service) apply(hook *store.Webhook, in Input) (err error) {
	// A URL that --webhook-networks no longer allows must not keep its owner from disabling the webhook.
	if in.URL.Set && (in.URL.Value != hook.URL || hook.URL == "") {
		if hook.URL, err = s.cleanURL(in.URL.Value); err != nil {
			return err
		}
	}
	if in.Events.Set {
		if hook.Events, err = cleanEvents(in.Events.Value); err != nil {
			return err
		}
	}
	in.Disabled.ApplyTo(&hook.Disabled)
	if !hook.Disabled {
		hook.StoppedAt = time.Time{}
	}
	if !takes(*hook, linkClicked) {
		hook.ClicksSince = time.Time{}
	} else if hook.ClicksSince.IsZero() {
		hook.ClicksSince = link.Stored(time.Now()) // edges and analytics go by the system's clock
	}
	return nil
}

// cleanURL also refuses an IP address that could never be dialled. A name is checked whenever it has been resolved.
func (s *Service) cleanURL(typed string) (string, error) {
	text := strings.TrimSpace(typed)
	parsed, err := url.Parse(text)
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Hostname() == "" || len(text) > maxURL || strings.Contains(text, " ") {
		return "", fault.Invalid("url", "Give an http or https URL of at most 2,048 bytes, such as https://example.com/hooks/waypost.")
	}
	if port, err := strconv.ParseUint(parsed.Port(), 10, 16); parsed.Port() != "" && (err != nil || port == 0) {
		return "", fault.Invalid("url", "The port is a number from 1 to 65535.")
	}
	if address, err := netip.ParseAddr(parsed.Hostname()); err == nil && s.guard().SafeAddr(address.Unmap()) != nil {
		return "", fault.Invalid("url", notPublic)
	}
	return text, nil
}

// cleanEvents returns the events once each, in the order of Events.
func cleanEvents(given []string) ([]string, error) {
	known := Events()
	if len(given) == 0 {
		return nil, fault.Invalid("events", "Give at least one of the events %s.", strings.Join(known, ", ")).OnPages("Choose at least one event.")
	}
	for _, name := range given {
		if !slices.Contains(known, name) {
			return nil, fault.Invalid("events", "There is no event %.40q. The events are %s.", name, strings.Join(known, ", "))
		}
	}
	return slices.DeleteFunc(known, func(name string) bool { return !slices.Contains(given, name) }), nil
}
