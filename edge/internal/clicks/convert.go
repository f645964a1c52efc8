package clicks

import (
	"unsafe"

	"waypost/shared/click"
	"waypost/shared/click/classify"
)

// appendClick appends the click that payload holds. Its ids point into payload.
func appendClick(dst []click.Click, converter *classify.Converter, payload []byte) []click.Click {
	var v Visit
	if !v.Decode(payload) {
		return dst // cannot happen to a record whose checksum holds
	}
	dst = append(dst, v.Click())
	converter.Fill(&dst[len(dst)-1], v.Addr, v.Agent, v.Referrer, v.Language)
	return dst
}

// Click returns the visit as a click that is not yet classified. Its ids point into v.Owner, which saves three allocations.
func (v *Visit) Click() click.Click {
	linkID, workspace, domain, _ := v.Owner.Fields()
	return click.Click{
		UnixMilli: v.UnixMilli, Workspace: unsafeString(workspace), Link: unsafeString(linkID), Domain: unsafeString(domain),
		Rule: v.Rule, Variant: v.Variant, QR: v.Scan,
	}
}

func unsafeString(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
