package journal

import (
	"database/sql"
	"fmt"
	"strings"
)

// upgrade brings a journal to the present format. It is one transaction that touches no row,
// so it takes no time, and a crash leaves either format whole.
func upgrade(db *sql.DB) error {
	from, err := checkFormat(db)
	if err != nil || from == format {
		return err
	}
	var changes strings.Builder
	for _, t := range tables {
		changes.WriteString(t.upgradeSQL(from))
	}
	if from < 2 {
		changes.WriteString(logTableSQL)
	}
	// After a failure the caller closes the connection, which rolls back.
	_, err = db.Exec(fmt.Sprintf("BEGIN IMMEDIATE; %s PRAGMA user_version = %d; COMMIT", &changes, format))
	return err
}
