package account

import "time"

// Logo is the picture that a workspace puts in the middle of its QR codes.
type Logo struct {
	Workspace string `json:"workspace"`
	// PNG is the server's own encoding, never the file that was uploaded.
	PNG       []byte    `json:"png"`
	Width     int       `json:"width"`
	Height    int       `json:"height"`
	UpdatedAt time.Time `json:"updated_at"`
}
