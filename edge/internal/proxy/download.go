package proxy

import (
	"io"
	"net"
	"sync"
	"time"
)

// download is control's answer on its way to the client. It may be read and closed after the handler returns.
type download struct {
	body io.ReadCloser
	conn net.Conn
	end  func()
	once sync.Once
}

func (d *download) Read(p []byte) (int, error) {
	n, err := d.body.Read(p)
	_ = d.conn.SetWriteDeadline(time.Now().Add(stallTimeout)) // if the connection is gone, the write will say so
	return n, err
}

func (d *download) Close() error {
	defer d.once.Do(d.end)
	return d.body.Close()
}
