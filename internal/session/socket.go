package session

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/rpc"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sync/errgroup"

	"gptui/journal"
)

const (
	maxAttached = 16
	// callTimeout allows for a command that must look up a symbol and warm it up.
	callTimeout  = time.Minute
	pulseTimeout = 5 * time.Second
)

// ErrNotRunning says that no process is serving a journal's session.
var ErrNotRunning = errors.New("the session is not running")

// socketPath is short, as socket paths must be, wherever the journal is.
func socketPath(journalPath string) (string, error) {
	path, err := filepath.Abs(journalPath)
	if err == nil {
		path, err = filepath.EvalSymlinks(path)
	}
	sum := sha256.Sum256([]byte(path))
	return filepath.Join(journal.Dir(), "run", fmt.Sprintf("%x", sum[:6])), err
}

// Listen opens the session's socket in a folder that only its owner can enter.
func (s *Session) Listen() (net.Listener, error) {
	path, err := socketPath(s.path)
	if err != nil {
		return nil, err
	}
	folder := filepath.Dir(path)
	if err := errors.Join(os.MkdirAll(folder, 0o700), os.Chmod(folder, 0o700)); err != nil {
		return nil, err
	}
	// This process holds the journal's lock, so a socket here is a dead one's.
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	listener, err := net.Listen("unix", path)
	if err != nil {
		return nil, err
	}
	if err := os.Chmod(path, 0o600); err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	return listener, nil
}

// Serve answers attached screens until ctx ends.
func Serve(ctx context.Context, listener net.Listener, desk Desk) error {
	server := rpc.NewServer()
	if err := server.RegisterName("Desk", service{desk}); err != nil {
		return err
	}
	var connections errgroup.Group
	connections.SetLimit(maxAttached)
	context.AfterFunc(ctx, func() { listener.Close() })
	for {
		connection, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return connections.Wait()
		}
		if err != nil {
			return err
		}
		served := connections.TryGo(func() error {
			defer context.AfterFunc(ctx, func() { connection.Close() })()
			server.ServeConn(connection)
			return nil
		})
		if !served {
			connection.Close()
		}
	}
}

// service is a Desk in the shape that net/rpc wants.
type service struct{ desk Desk }

func (s service) Pulse(_ struct{}, pulse *Pulse) (err error) {
	*pulse, err = s.desk.Pulse()
	return err
}

func (s service) Send(command journal.Command, _ *struct{}) error { return s.desk.Send(command) }

// Remote is the Desk of a session in another process.
type Remote struct{ client *rpc.Client }

// Dial connects to the session that is writing a journal.
func Dial(journalPath string) (*Remote, error) {
	path, err := socketPath(journalPath)
	if err != nil {
		return nil, err
	}
	connection, err := net.DialTimeout("unix", path, pulseTimeout)
	if errors.Is(err, fs.ErrPermission) {
		return nil, err
	}
	if err != nil {
		return nil, ErrNotRunning
	}
	return &Remote{rpc.NewClient(connection)}, nil
}

// Close detaches. The session goes on.
func (r *Remote) Close() error { return r.client.Close() }

// Pulse implements Desk.
func (r *Remote) Pulse() (Pulse, error) {
	var pulse Pulse
	if err := await(r.client.Go("Desk.Pulse", struct{}{}, &pulse, nil), pulseTimeout); err != nil {
		return Pulse{}, err
	}
	return pulse, nil
}

// Send implements Desk.
func (r *Remote) Send(command journal.Command) error {
	return await(r.client.Go("Desk.Send", command, &struct{}{}, nil), callTimeout)
}

func await(call *rpc.Call, timeout time.Duration) error {
	select {
	case <-call.Done:
	case <-time.After(timeout):
		return fmt.Errorf("the session did not answer in %s", timeout)
	}
	if _, refused := errors.AsType[rpc.ServerError](call.Error); refused || call.Error == nil {
		return call.Error
	}
	return ErrEnded
}
