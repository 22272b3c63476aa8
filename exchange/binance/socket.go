package binance

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/gorilla/websocket"
)

// read files frames until the socket fails. It waits for nothing but the socket.
func (f *Feed) read(socket *websocket.Conn) (flowed time.Duration, err error) {
	alive := func(string) error { return socket.SetReadDeadline(time.Now().Add(readTimeout)) }
	pong := socket.PingHandler()
	socket.SetPingHandler(func(payload string) error { return errors.Join(alive(payload), pong(payload)) })
	socket.SetPongHandler(alive)

	var data bytes.Buffer
	for opened := time.Now(); ; flowed = time.Since(opened) {
		if err = alive(""); err == nil {
			err = readMessage(socket, &data)
		}
		if err != nil {
			return flowed, fmt.Errorf("the stream was cut: %w", err)
		}
		if err := f.receive(data.Bytes()); err != nil {
			return flowed, err
		}
	}
}

func readMessage(socket *websocket.Conn, data *bytes.Buffer) error {
	_, message, err := socket.NextReader()
	if err == nil {
		data.Reset()
		_, err = data.ReadFrom(message)
	}
	return err
}

// receive files one frame. An error is a reason to hang up.
func (f *Feed) receive(data []byte) error {
	frame, err := decodeFrame(data)
	if err != nil {
		f.skipped++
		f.notice("frames", fmt.Sprintf("skipped a frame that could not be read (%d so far)", f.skipped))
		return nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	clock, w := f.client.clock, f.routes[frame.stream]
	switch {
	case frame.kind == frameShutdown:
		return errShutdown
	case w == nil:
	case frame.kind == frameQuote:
		w.receiveQuote(frame, clock)
	case frame.kind == frameKline:
		if skew := frame.sent - clock.now(); frame.sent > w.lastSent && max(skew, -skew) > clock.span(maxSkew) {
			return fmt.Errorf("the stream is %v off the clock", skew.Sub(0).Abs().Round(time.Second))
		}
		clock.advance(frame.sent)
		w.receiveKline(frame, clock)
	}
	return nil
}

// keepAlive does a connection's writing and timekeeping. An error is a reason to hang up.
func (f *Feed) keepAlive(ctx context.Context, socket *websocket.Conn, subscribed []string) (err error) {
	commands, pings, renewal := time.NewTicker(commandEvery), time.NewTicker(pingEvery), time.After(renewAfter)
	f.markSubscribed(subscribed)
	for wall := f.wallClock(); err == nil; wall = f.wallClock() {
		select {
		case <-commands.C:
			subscribed, err = f.resubscribe(socket, subscribed)
		case <-pings.C:
			err = socket.WriteControl(websocket.PingMessage, nil, time.Now().Add(writeTimeout))
		case <-renewal:
			err = errRenewal
		case <-ctx.Done():
			err = ctx.Err()
		}
		if f.wallClock().Sub(wall).Abs() > maxWallJump {
			err = errors.New("this machine slept, or its clock was set")
		}
	}
	return err
}

// resubscribe sends at most one command toward the streams wanted, and returns those then subscribed.
func (f *Feed) resubscribe(socket *websocket.Conn, subscribed []string) ([]string, error) {
	wanted := f.streams()
	command := struct {
		Method string   `json:"method"`
		Params []string `json:"params"`
		ID     int      `json:"id"`
	}{"SUBSCRIBE", without(wanted, subscribed), 1}
	if len(command.Params) > 0 {
		subscribed = slices.Sorted(slices.Values(append(subscribed, command.Params...)))
	} else {
		command.Method, command.Params, subscribed = "UNSUBSCRIBE", without(subscribed, wanted), wanted
	}
	f.markSubscribed(subscribed)
	if len(command.Params) == 0 {
		return subscribed, nil
	}
	return subscribed, errors.Join(socket.SetWriteDeadline(time.Now().Add(writeTimeout)), socket.WriteJSON(command))
}

func (f *Feed) markSubscribed(streams []string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, name := range streams {
		if w := f.routes[name]; w != nil && w.since == 0 {
			w.since = f.Now()
		}
	}
}

// without returns the names that are not in the sorted others.
func without(names, others []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, found := slices.BinarySearch(others, name)
		return found
	})
}
