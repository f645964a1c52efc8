package linkfile

import (
	"slices"
	"strings"

	"waypost/control/internal/linkoption"
)

// field is what a column means, whatever a layout calls it.
type field int

const (
	fieldUnknown field = iota
	fieldDropped       // recognised, but not imported
	fieldURL
	fieldKey
	fieldShortURL
	fieldCustomURL
	fieldDomain
	fieldTitle
	fieldComment
	fieldDescription
	fieldTags
	fieldCreated
	fieldExpires
	fieldClicks
	fieldSpent
	fieldHasPassword
	fieldPasswordHash
	fieldBlocked
	fieldStatus
	fieldDeleted
	fieldHasRules
	fieldVersion
	// firstOption is followed by the rest of linkoption.Editable, in that order.
	firstOption
)

var (
	fieldCount = int(firstOption) + len(linkoption.Editable)
	// The options for which other programs have names of their own.
	fieldStarts, fieldMaxVisits, fieldForwardQuery = optionField("startsat"), optionField("maxvisits"), optionField("forwardquery")
	fieldForwardPath                               = optionField("forwardpath")
)

// optionField returns the field of the option with a folded name, or fieldUnknown.
func optionField(name string) field {
	if i := slices.IndexFunc(linkoption.Editable, func(o linkoption.Option) bool { return strings.ReplaceAll(o.Name, "_", "") == name }); i >= 0 {
		return firstOption + field(i)
	}
	return fieldUnknown
}

// option returns the option that the field holds, or the zero Option.
func (f field) option() (o linkoption.Option) {
	if f >= firstOption {
		o = linkoption.Editable[f-firstOption]
	}
	return o
}

// fieldsByName holds the column names, as fold spells them, that mean the same in every layout. Options also go by their own names.
var fieldsByName = map[string]field{
	"url": fieldURL, "longurl": fieldURL, "destination": fieldURL, "destinationurl": fieldURL,
	"target": fieldURL, "targeturl": fieldURL, "originalurl": fieldURL,
	"longlink": fieldURL, "originallink": fieldURL, "destinationlink": fieldURL,
	"alias": fieldKey, "key": fieldKey, "keyword": fieldKey, "shortcode": fieldKey, "slug": fieldKey, "customslug": fieldKey,
	"shorturl": fieldShortURL, "shortlink": fieldShortURL, "link": fieldShortURL, "bitlink": fieldShortURL,
	"customlink": fieldCustomURL, "customlinks": fieldCustomURL, "custombitlink": fieldCustomURL, "custombitlinks": fieldCustomURL,
	"domain": fieldDomain, "title": fieldTitle, "description": fieldDescription, "tags": fieldTags, "tag": fieldTags,
	"createdat": fieldCreated, "created": fieldCreated, "datecreated": fieldCreated, "timestamp": fieldCreated,
	"expiresat": fieldExpires, "expires": fieldExpires, "expiry": fieldExpires, "expiration": fieldExpires,
	"expirein": fieldExpires, "validuntil": fieldExpires,
	"clicks": fieldClicks, "visits": fieldClicks, "hits": fieldClicks, "engagements": fieldClicks, "visitcount": fieldClicks,
	"validsince": fieldStarts, "visitsspent": fieldSpent,
	"password": fieldHasPassword, "haspassword": fieldHasPassword, "passwordhash": fieldPasswordHash,
	"blocked": fieldBlocked, "banned": fieldBlocked, "waypostformat": fieldVersion,
	"ip": fieldDropped, "id": fieldDropped, "updatedat": fieldDropped,
}
