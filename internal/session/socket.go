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

// maxAttached is how many screens and scripts are served at once. More wait their turn.
const maxAttached = 64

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

// Serve answers attached screens and scripts until ctx ends. Control is the session, or something that wraps it.
func (s *Session) Serve(ctx context.Context, listener net.Listener, control Control) {
	defer listener.Close()
	context.AfterFunc(ctx, func() { listener.Close() })
	server := rpc.NewServer()
	err := server.RegisterName("Session", &service{control: control, session: s})
	var connections sync.WaitGroup
	defer connections.Wait()
	for attached := semaphore.NewWeighted(maxAttached); err == nil; {
		var connection net.Conn
		if connection, err = listener.Accept(); err != nil {
			break
		}
		connections.Go(func() {
			defer connection.Close()
			if attached.Acquire(ctx, 1) == nil {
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
type service struct {
	control Control
	session *Session
	turn    sync.Mutex // held for each Do, so that no Span holds another script's command
}

// Span is the part of the journal that was written while a command was carried out.
type Span struct {
	After, Through journal.Seq
	Failure        string // why the command came to nothing, if it did
}

func (s *service) LiveState(_ struct{}, liveState *LiveState) (err error) {
	*liveState, err = s.control.LiveState()
	return err
}

func (s *service) Spell(typed string, symbol *string) error {
	*symbol = s.session.normalSymbol(typed)
	return nil
}

func (s *service) Symbols(_ struct{}, symbols *[]string) (err error) {
	*symbols, err = s.session.Symbols()
	return err
}

func (s *service) Send(command record.Command, _ *struct{}) error { return s.control.Send(command) }

func (s *service) Do(command record.Command, span *Span) error {
	s.turn.Lock()
	defer s.turn.Unlock()
	before, err := s.control.LiveState()
	if err != nil {
		return err
	}
	if err := s.control.Send(command); err != nil {
		span.Failure = err.Error()
	}
	span.After, span.Through = before.Seq, journal.End
	if after, err := s.control.LiveState(); err == nil { // the session may have ended since
		span.Through = after.Seq
	}
	return nil
}
