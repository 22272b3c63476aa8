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
	"sync"

	"golang.org/x/sync/semaphore"

	"gptui/journal"
	"gptui/journal/record"
)

const maxAttached = 16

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
func (s *Session) Serve(ctx context.Context, listener net.Listener) {
	defer listener.Close()
	context.AfterFunc(ctx, func() { listener.Close() })
	server := rpc.NewServer()
	err := server.RegisterName("Session", service{s})
	var connections sync.WaitGroup
	defer connections.Wait()
	for attached := semaphore.NewWeighted(maxAttached); err == nil; {
		var connection net.Conn
		if connection, err = listener.Accept(); err != nil {
			break
		}
		connections.Go(func() {
			defer connection.Close()
			if attached.TryAcquire(1) {
				defer attached.Release(1)
				defer context.AfterFunc(ctx, func() { connection.Close() })()
				server.ServeConn(connection)
			}
		})
	}
	if ctx.Err() == nil {
		s.Warn(fmt.Errorf("attach and status have stopped working: %w", err))
	}
}

// service is a Control in the shape that net/rpc wants.
type service struct{ control Control }

func (s service) LiveState(_ struct{}, liveState *LiveState) (err error) {
	*liveState, err = s.control.LiveState()
	return err
}

func (s service) Send(command record.Command, _ *struct{}) error { return s.control.Send(command) }
