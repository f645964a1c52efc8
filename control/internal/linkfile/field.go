package linkfile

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
	fieldStarts
	fieldMaxVisits
	fieldSpent
	fieldHasPassword
	fieldPasswordHash
	fieldFallback
	fieldForwardQuery
	fieldRules
	fieldVariants
	fieldDisabled
	fieldBlocked
	fieldStatus
	fieldDeleted
	fieldHasRules
	fieldVersion
	fieldCount
)

// fieldsByName holds the column names, as fold spells them, that mean the same in every layout.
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
	"startsat": fieldStarts, "validsince": fieldStarts, "maxvisits": fieldMaxVisits, "visitsspent": fieldSpent,
	"password": fieldHasPassword, "haspassword": fieldHasPassword, "passwordhash": fieldPasswordHash,
	"fallbackurl": fieldFallback, "forwardquery": fieldForwardQuery, "rules": fieldRules, "variants": fieldVariants,
	"disabled": fieldDisabled, "blocked": fieldBlocked, "banned": fieldBlocked, "waypostformat": fieldVersion,
	"ip": fieldDropped, "id": fieldDropped, "updatedat": fieldDropped,
}
