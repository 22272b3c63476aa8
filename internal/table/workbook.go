package table

import (
	"errors"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

var errWorkbook = errors.New("this workbook has a password or is not xlsx: save the sheet as CSV or xlsx")

// workbook visits each sheet of an xlsx file.
func (w Walker) workbook(s source) error {
	book, err := excelize.OpenReader(s.fromStart())
	if err != nil {
		return s.fail(damaged(err))
	}
	defer book.Close()
	for _, sheet := range book.GetSheetList() {
		scan := func(yield func(Row) bool) error { return scanSheet(book, sheet, yield) }
		if err := w.member(w.visit(&Table{Name: s.name + "/" + sheet, source: s, format: scan}), book.SheetCount > 1); err != nil {
			return err
		}
	}
	return nil
}

func scanSheet(book *excelize.File, sheet string, yield func(Row) bool) (err error) {
	defer blameFile(&err)
	epochDays := float64(spreadsheetEpochDays)
	if from1904 := must(book.GetWorkbookProps()).Date1904; from1904 != nil && *from1904 {
		epochDays -= 1462
	}
	// A date is stored as a number of days, and told only by how it is shown.
	rows, shown, dateVotes := must(book.Rows(sheet)), must(book.Rows(sheet)), map[int]int{}
	defer rows.Close()
	defer shown.Close()
	for n := 0; n < sampleRows && shown.Next(); n++ {
		for at, text := range must(shown.Columns()) {
			if isDate(Cell{text: text}) {
				dateVotes[at]++
			} else if isValue(Cell{text: text}) {
				dateVotes[at]--
			}
		}
	}
	for row := (Row{Line: 1}); rows.Next(); row.Line++ {
		texts := must(rows.Columns(excelize.Options{RawCellValue: true}))
		row.Cells = make([]Cell, max(len(texts), len(row.Cells))) // a sheet stores no blank cells
		for at, text := range texts {
			switch number, err := strconv.ParseFloat(text, 64); {
			case err != nil || text[0] == '0' && number >= 1: // 000001 is a symbol
				row.Cells[at] = Cell{text: strings.TrimSpace(text)}
			case dateVotes[at] > 0:
				row.Cells[at] = timeCell(dayCountMillis(number-epochDays), false)
			default:
				row.Cells[at] = Cell{number: number, kind: numberCell}
			}
		}
		if !yield(row) {
			break
		}
	}
	return rows.Error()
}
