package session

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/rpc"
	"strings"
	"time"

	"gptui/journal"
	"gptui/journal/record"
)

const (
	// callTimeout allows for a command that must look up a symbol and warm it up.
	callTimeout  = time.Minute
	stateTimeout = 5 * time.Second
)

// Remote is the Control of a session in another process.
type Remote struct{ client *rpc.Client }

// Dial connects to the session that is writing a journal.
func Dial(journalPath string) (*Remote, error) {
	var connection net.Conn
	path, err := socketPath(journalPath)
	if err == nil {
		connection, err = net.DialTimeout("unix", path, stateTimeout)
	}
	if errors.Is(err, fs.ErrPermission) {
		return nil, err
	}
	if err != nil {
		return nil, errors.New("that session is not running: `gptui sessions` shows which are")
	}
	return &Remote{rpc.NewClient(connection)}, nil
}

// OnlyRunning returns the journal of the one named session that is running.
func OnlyRunning() (string, error) {
	sessions, err := journal.List()
	var path string
	var names []string
	for _, s := range sessions {
		if s.Held {
			path, names = s.Path, append(names, s.Name)
		}
	}
	switch {
	case err != nil || len(names) == 1:
		return path, err
	case len(names) == 0:
		return "", errors.New("no named session is running: `gptui --headless` starts one, and --journal finds one that is kept elsewhere")
	}
	return "", fmt.Errorf("several sessions are running: name one of %s", strings.Join(names, ", "))
}

// Close detaches. The session goes on.
func (r *Remote) Close() error { return r.client.Close() }

// LiveState implements Control.
func (r *Remote) LiveState() (LiveState, error) {
	var liveState LiveState
	if err := await(r.client.Go("Session.LiveState", struct{}{}, &liveState, nil), stateTimeout); err != nil {
		return LiveState{}, err
	}
	return liveState, nil
}

// Send implements Control.
func (r *Remote) Send(command record.Command) error {
	return await(r.client.Go("Session.Send", command, &struct{}{}, nil), callTimeout)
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
