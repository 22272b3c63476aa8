package journal

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"strings"
)

// chain is the end of a run of rows, each hashed together with the hash before it.
type chain struct {
	seq     Seq
	hash    int64
	scratch []byte
}

// extend hashes a row onto the chain: the first eight bytes of a SHA-256 over the hash
// before it, its seq, its table and each of its values that is not NULL.
func (c *chain) extend(s stored) {
	number := binary.BigEndian.AppendUint64
	b := number(number(c.scratch[:0], uint64(c.hash)), uint64(s.seq()))
	b = append(append(b, s.table.name...), 0)
	for i, value := range s.fields() {
		switch v := value.(type) {
		case int64:
			b = number(append(b, byte(i), 'i'), uint64(v))
		case float64:
			b = number(append(b, byte(i), 'r'), math.Float64bits(v))
		case string:
			b = append(number(append(b, byte(i), 't'), uint64(len(v))), v...)
		case []byte:
			b = append(number(append(b, byte(i), 'b'), uint64(len(v))), v...)
		}
	}
	sum := sha256.Sum256(b)
	c.seq, c.hash, c.scratch = s.seq(), int64(binary.BigEndian.Uint64(sum[:])), b
}

// seal gives a new row its seq and its hash.
func (c *chain) seal(s stored, seq Seq) {
	s.values[0] = int64(seq)
	c.extend(s)
	s.values[len(s.values)-1] = c.hash
}

// follow checks that a row is the one that was written next.
func (c *chain) follow(s stored) error {
	switch {
	case s.seq() > c.seq+1:
		return &DamageError{Seq: c.seq + 1, Problem: "is missing"}
	case s.seq() <= c.seq:
		return &DamageError{Seq: s.seq(), Table: s.table.name, Problem: "was inserted"}
	}
	if c.extend(s); c.hash != s.hash() {
		return &DamageError{Seq: s.seq(), Table: s.table.name, Problem: "was changed"}
	}
	return nil
}

// CheckChain reads the whole journal. If a row was edited, inserted or deleted, the error
// is a *DamageError for the first such record. The chain has no secret: it does not catch
// someone who computes it anew, or who cuts off the end and moves the head back.
func (r *Reader) CheckChain(ctx context.Context) error {
	if err := r.Incomplete(); err != nil {
		return err
	}
	err := r.checkChain(ctx, 0)
	if err == nil {
		err = r.checkStructure(ctx)
	}
	return explain(r.path, err)
}

// CheckRecord holds one record against the hash of the one before it. If either was
// changed, the error is a *DamageError. It costs the same wherever the record is.
func (r *Reader) CheckRecord(seq Seq) error {
	first, err := r.headerRow()
	if err != nil {
		return explain(r.path, err)
	}
	c := chain{seq: seq - 2}
	if seq == 1 {
		c = chain{hash: first.hash()}
	}
	err = r.merge(max(seq-2, 0), seq, Filter{}, func(s stored) (bool, error) {
		if s.seq() == seq-1 {
			c.seq, c.hash = s.seq(), s.hash()
			return true, nil
		}
		return true, c.follow(s)
	})
	return explain(r.path, err)
}

// What inspect reads is bounded, so that a long session resumes as fast as a short one.
const (
	inspectedRecords = 4000
	inspectedBytes   = 32 << 20
)

// inspect looks for damage before a journal is written to.
func (r *Reader) inspect() error {
	if r.logLost {
		return ErrLogMissing
	}
	ctx := context.Background()
	end, err := r.head()
	if err != nil {
		return err
	}
	if err := r.checkChain(ctx, max(end.seq-inspectedRecords, 0)); err != nil || sizeOf(r.real) > inspectedBytes {
		return err
	}
	return r.checkPragma(ctx, "quick_check(1)")
}

// checkChain checks the header, the records that follow after, and the ends of every table.
func (r *Reader) checkChain(ctx context.Context, after Seq) error {
	end, err := r.head()
	if err != nil {
		return err
	}
	first, err := r.headerRow()
	if err != nil {
		return err
	}
	c := chain{seq: -1}
	if c.follow(first) != nil {
		return &DamageError{Table: headerTable.name, Problem: "was changed"}
	}
	err = r.merge(max(after-1, 0), end.seq, Filter{}, func(s stored) (bool, error) {
		if s.seq() == after { // taken on trust
			c.seq, c.hash = after, s.hash()
			return true, nil
		}
		c.seq = max(c.seq, after-1)
		if err := c.follow(s); err != nil {
			return false, err
		}
		return true, ctx.Err()
	})
	switch {
	case err != nil:
		return err
	case c.seq < end.seq:
		return &DamageError{Seq: c.seq + 1, Problem: "is missing"}
	case c.hash != end.hash:
		return &DamageError{Seq: end.seq, Table: "head", Problem: "was changed"}
	}
	return r.checkEnds()
}

// checkEnds finds rows before the first record or past the last, which Range would not see.
func (r *Reader) checkEnds() error {
	for _, t := range r.tables(AllTypes) {
		values, err := r.query(nil, fmt.Sprintf(
			"SELECT seq FROM %s WHERE seq < 1 UNION ALL SELECT seq FROM %[1]s WHERE seq > (SELECT seq FROM head) LIMIT 1", t.name))
		if err != nil {
			return err
		}
		if len(values) > 0 {
			return &DamageError{Seq: stored{values: values}.seq(), Table: t.name, Problem: "was inserted"}
		}
	}
	return nil
}

// checkStructure covers the indexes, which the chain does not and which seeking trusts.
func (r *Reader) checkStructure(ctx context.Context) error {
	for _, t := range r.tables(AllTypes) {
		if len(t.indexes) == 0 {
			continue
		}
		if err := r.checkPragma(ctx, "integrity_check("+t.name+")"); err != nil {
			return err
		}
	}
	return nil
}

func (r *Reader) checkPragma(ctx context.Context, pragma string) error {
	var verdict string
	if err := r.db.QueryRowContext(ctx, "PRAGMA "+pragma).Scan(&verdict); err != nil || verdict == "ok" {
		return err
	}
	finding, _, _ := strings.Cut(strings.TrimPrefix(verdict, "*** in database main ***\n"), "\n")
	return fmt.Errorf("%w: %s", ErrDamaged, finding)
}
