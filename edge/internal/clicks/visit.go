// Package clicks takes a click from its redirect to analytics. A Visit is written to the spool as it came, and the
// Shipper later reads it back, has package classify work out its browser, place and language, and stores it.
package clicks

import (
	"encoding/binary"
	"net/netip"

	"waypost/edge/internal/clicks/spool"
	"waypost/shared/click/classify"
)

// headSize covers the time (8 bytes), the address (16), rule, variant, and the lengths of the first two headers (2 each).
const headSize = 30

// scanFlag marks a scan in the length of the user agent, which leaves that bit free. So version 1 of the spool reads as version 2.
const scanFlag = 1 << 15

// Visit is one answered redirect, not yet classified. Its encoding is part of the spool's format, and changes
// only with its version. Its slices belong to the request or the batch that it came from.
type Visit struct {
	UnixMilli     int64
	Addr          netip.Addr
	Rule, Variant uint8
	// Scan says that the visitor came from a QR code.
	Scan  bool
	Owner Owner

	Agent, Referrer, Language []byte
}

// Owner says what a click belongs to: the link's id, its workspace and its domain, each prefixed with its length.
// It is encoded once, when the link is cached.
type Owner []byte

// AppendOwner appends an Owner to dst. Each value has at most 255 bytes.
func AppendOwner(dst []byte, linkID, workspace, domain string) []byte {
	for _, value := range [...]string{linkID, workspace, domain} {
		dst = append(append(dst, byte(len(value))), value...)
	}
	return dst
}

// Fields returns the three values, and the number of bytes they take, which is 0 if they are cut off.
func (o Owner) Fields() (linkID, workspace, domain []byte, size int) {
	var fields [3][]byte
	for i := range fields {
		if size >= len(o) || size+1+int(o[size]) > len(o) {
			return nil, nil, nil, 0
		}
		fields[i] = o[size+1 : size+1+int(o[size])]
		size += 1 + len(fields[i])
	}
	return fields[0], fields[1], fields[2], size
}

// Trim cuts the headers to what is kept, so that rules see what statistics will.
func (v *Visit) Trim() {
	v.Agent = v.Agent[:min(len(v.Agent), classify.MaxAgent)]
	v.Referrer = v.Referrer[:min(len(v.Referrer), classify.MaxReferrer)]
	v.Language = v.Language[:min(len(v.Language), classify.MaxLanguage)]
}

// AppendTo spools the visit. It allocates nothing.
func (v *Visit) AppendTo(s *spool.Spool) {
	v.Trim()
	var head [headSize]byte
	binary.LittleEndian.PutUint64(head[:], uint64(v.UnixMilli))
	*(*[16]byte)(head[8:]) = v.Addr.As16()
	head[24], head[25] = v.Rule, v.Variant
	agent := uint16(len(v.Agent))
	if v.Scan {
		agent |= scanFlag
	}
	binary.LittleEndian.PutUint16(head[26:], agent)
	binary.LittleEndian.PutUint16(head[28:], uint16(len(v.Referrer)))
	s.Append(head[:], v.Owner, v.Agent, v.Referrer, v.Language)
}

// Decode reads a spooled visit in place, and reports whether the payload is one.
func (v *Visit) Decode(payload []byte) bool {
	if len(payload) < headSize {
		return false
	}
	rest := payload[headSize:]
	_, _, _, owner := Owner(rest).Fields()
	flagged := binary.LittleEndian.Uint16(payload[26:])
	agent := owner + int(flagged&^scanFlag)
	referrer := agent + int(binary.LittleEndian.Uint16(payload[28:]))
	if owner == 0 || referrer > len(rest) {
		return false
	}
	*v = Visit{
		UnixMilli: int64(binary.LittleEndian.Uint64(payload)),
		Addr:      netip.AddrFrom16([16]byte(payload[8:24])).Unmap(),
		Rule:      payload[24], Variant: payload[25], Scan: flagged&scanFlag != 0,
		Owner: rest[:owner], Agent: rest[owner:agent], Referrer: rest[agent:referrer], Language: rest[referrer:],
	}
	return true
}
