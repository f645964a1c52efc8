package clicks

import (
	"unsafe"

	"waypost/shared/click"
	"waypost/shared/click/classify"
)

// appendClick appends the click that payload holds. Its ids point into payload, which saves three allocations a click.
func appendClick(dst []click.Click, converter *classify.Converter, payload []byte) []click.Click {
	var v Visit
	if !v.Decode(payload) {
		return dst // cannot happen to a record whose checksum holds
	}
	linkID, workspace, domain, _ := v.Owner.Fields()
	dst = append(dst, click.Click{
		UnixMilli: v.UnixMilli, Workspace: unsafeString(workspace), Link: unsafeString(linkID), Domain: unsafeString(domain),
		Rule: v.Rule, Variant: v.Variant,
	})
	converter.Fill(&dst[len(dst)-1], v.Addr, v.Agent, v.Referrer, v.Language)
	return dst
}

func unsafeString(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
