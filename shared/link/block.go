package link

import "slices"

// BlockCause is why a link, a poll or a domain is blocked: DirectBlock, or the id of a blocked account.
type BlockCause string

// DirectBlock is an administrator's block of the thing itself.
const DirectBlock BlockCause = "direct"

// BlockCauses is stored beside a Blocked flag, which is all that an edge reads. The flag is set while there is a cause.
type BlockCauses []BlockCause

// Given returns the causes in force under the flag. A flag that was stored without causes is a direct block.
func (c BlockCauses) Given(blocked bool) BlockCauses {
	switch {
	case !blocked:
		return nil
	case len(c) == 0:
		return BlockCauses{DirectBlock}
	}
	return c
}

// Set returns the flag and the causes after one cause is added or removed. It does not modify c.
func (c BlockCauses) Set(blocked bool, cause BlockCause, on bool) (bool, BlockCauses) {
	c = c.Given(blocked)
	switch at := slices.Index(c, cause); {
	case on && at < 0:
		c = append(slices.Clip(c), cause)
	case !on && at >= 0:
		c = slices.Concat(c[:at], c[at+1:])
	}
	return len(c) > 0, c
}

// SetBlock adds or removes one cause of the link's block.
func (l *Link) SetBlock(cause BlockCause, on bool) {
	l.Blocked, l.BlockCauses = l.BlockCauses.Set(l.Blocked, cause, on)
}
