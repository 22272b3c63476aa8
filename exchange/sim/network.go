package sim

import (
	"net"
	"sync/atomic"
)

// fragileListener accepts connections that die, without a word, at the next NetworkChange.
type fragileListener struct {
	net.Listener
	changes *atomic.Int64
}

func (l fragileListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &fragileConn{conn, l.changes, l.changes.Load()}, nil
}

type fragileConn struct {
	net.Conn
	changes *atomic.Int64
	born    int64
}

func (c *fragileConn) dead() bool { return c.changes.Load() != c.born }

func (c *fragileConn) Read(data []byte) (int, error) {
	for {
		if n, err := c.Conn.Read(data); err != nil || !c.dead() {
			return n, err
		}
	}
}

func (c *fragileConn) Write(data []byte) (int, error) {
	if c.dead() {
		return len(data), nil
	}
	return c.Conn.Write(data)
}
