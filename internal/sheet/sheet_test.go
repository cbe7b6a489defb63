package sheet_test

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"lockstock/internal/sheet"
	"lockstock/internal/shop"
	"lockstock/test/support/testenv"
)

func cents() sheet.Options { return sheet.Options{Decimals: 2} }

func show[T any](cell *T) string {
	if cell == nil {
		return "-"
	}
	return fmt.Sprint(*cell)
}

// read returns a line for each row and each fault, or the error.
func read(text string, options sheet.Options) string {
	s, err := sheet.Read(strings.NewReader(text), options)
	if err != nil {
		return err.Error()
	}
	var lines []string
	for _, r := range s.Rows {
		lines = append(lines, strings.Join([]string{r.SKU, r.DefaultName, show(r.Price), show(r.OnSale), show(r.Counted)}, "|"))
	}
	for _, fault := range s.Faults {
		lines = append(lines, fault.String())
	}
	return strings.Join(lines, "\n")
}

func encode(t *testing.T, as encoding.Encoding, text string) string {
	t.Helper()
	encoded, err := as.NewEncoder().String(text)
	testenv.Must(t, err)
	return encoded
}

func TestAFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	const clean = "sku,name,price,on_sale,counted\n007,\"搪瓷杯, \"\"大\"\"\nmug\",1234.50,true,0\njug,Jug,8,false,1200\n"
	const want = "007|搪瓷杯, \"大\"\nmug|123450|true|0\njug|Jug|800|false|1200"
	const name = "\"搪瓷杯, \"\"大\"\"\nmug\""
	gbk := cents()
	gbk.Encoding = simplifiedchinese.GBK
	first, err := sheet.Read(strings.NewReader(clean), cents())
	testenv.Must(t, err)
	for how, file := range map[string]struct {
		text    string
		options sheet.Options
	}{
		"clean":            {clean, cents()},
		"BOM and CRLF":     {"\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"), cents()},
		"CR":               {strings.ReplaceAll(clean, "\n", "\r"), cents()},
		"no last break":    {strings.TrimSpace(clean), cents()},
		"UTF-16LE":         {encode(t, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), clean), cents()},
		"UTF-16BE":         {encode(t, unicode.UTF16(unicode.BigEndian, unicode.UseBOM), clean), cents()},
		"GBK":              {encode(t, simplifiedchinese.GBK, clean), gbk},
		"a BOM outranks":   {"\uFEFF" + clean, gbk},
		"a title":          {"SKU\nOur 12\" list; by price,,\n,,,,\n\n" + strings.ReplaceAll(clean, "\njug", "\n\n , ,,,\njug"), cents()},
		"semicolons":       {"sep=;\nSKU;Name;PRICE;On Sale;Counted\n007;" + name + ";1.234,50;WAHR;0\njug;Jug;8,00 €;FALSCH;1 200\n", cents()},
		"tabs, spaces":     {" counted \t sku\tname\tprice\ton-sale\n0\t 007\u00a0\t" + name + "\t $1,234.5 \tYes\n1200.0000\t\u200bjug\t Jug \t8.\tno\n", cents()},
		"Chinese":          {"编码,名称,价格,on_sale,库存\n'007," + name + ",１２３４．５元,是,０\njug,Jug,￥8,否,1200\n", cents()},
		"a last comma":     {"sku,name,price,on_sale,counted\n007," + name + ",1234.50,1,0,\njug,Jug,8,0,1200,\n", cents()},
		"spaces at quotes": {"sku, \"name\", price, on_sale, counted\n007,  " + name + " , 1234.50, true, \"0\" \r\n \"jug\", Jug, 8, false, \"1200\" ", cents()},
		"CR, and one LF":   {strings.ReplaceAll(clean, "\n", "\r") + "\n", cents()},
		"a text formula":   {strings.Replace(clean, "007", `"=""007"""`, 1), cents()},
		"header again":     {strings.ReplaceAll(clean, "\njug", "\nsku,name,price,on_sale,counted\njug"), cents()},
	} {
		if got := read(file.text, file.options); got != want {
			t.Errorf("%s: got\n%s", how, got)
		} else if s, _ := sheet.Read(strings.NewReader(file.text), file.options); s.CountID != first.CountID {
			t.Errorf("%s: it is another count", how)
		}
	}
}

func TestAPriceIsReadInOneWayOrRefused(t *testing.T) {
	for _, test := range []struct {
		decimals         int
		mark, cell, want string
	}{
		{2, "", "12.50", "|1250|"}, {2, "", "12,5", "|1250|"}, {2, "", "0.07", "|7|"}, {2, "", ".5", "|50|"}, {2, "", "19.99", "|1999|"}, {2, "", "0", "|0|"},
		{2, "", "45.000000", "|4500|"}, {2, "", "0.500", "|50|"}, {2, "", "1,234,567", "|123456700|"}, {2, "", "1,00,000.00", "|10000000|"}, {2, "", "1'234.50", "|123450|"},
		{2, "", "90071992547409.91", "|9007199254740991|"}, {2, "", "90071992547409.92", "too large"}, {2, "", strings.Repeat("9", 30), "too large"},
		{2, "", "1,234", "could be 1234 or 1.234"}, {2, "", "12.500", "could be 12.5 or 12500"}, {0, "", "1,200", "could be"}, {3, "", "1.250", "could be"},
		{2, ".", "1,234", "|123400|"}, {2, ",", "12.500", "|1250000|"}, {2, ",", "12,500", "|1250|"}, {2, ",", "12.50", "not a number"},
		{0, "", "1200", "|1200|"}, {0, "", "1200.00", "|1200|"}, {3, "", "1.25", "|1250|"}, {0, "", "12.5", "--decimals"}, {2, "", "0.125", "--decimals"},
		{2, "", "-1", "negative"}, {2, "", "(3.00)", "negative"}, {2, "", "1e3", "not a number"}, {2, "", "1,23,4", "not a number"}, {2, "", "12 50", "not a number"},
		{2, "", "1.2.3", "not a number"}, {2, "", ".", "not a number"}, {2, "", "$", "not a number"}, {2, "", "10%", "not a number"}, {2, "", "#N/A", "not a number"},
		{2, "", "1.25E+01", "scientific"}, {2, "", `"1" "2"`, "a quote"}, {2, "", "50¢", "not a number"},
	} {
		options := sheet.Options{Decimals: test.decimals, DecimalMark: test.mark}
		if got := read("sku;price\na;"+test.cell, options); !strings.Contains(got, test.want) {
			t.Errorf("%+v gives %s", test, got)
		}
	}
}

func TestEachFaultNamesItsRowAndItsCause(t *testing.T) {
	got := read("Stock list\n\nsku,name,Price,on_sale,unpaid_limit,qty\na,\"two\nlines\",$1\nb,B,free,maybe,0,2.5\n\n,C,1\nd,D,12,50,,,\ne,12\" pan\nf,F,€1,,,-3\ng,\"G\nh,H", cents())
	want := []string{
		"a|two", "lines|100|-|-", `row 5, column "Price": "free" is not a number`, `row 5, column "on_sale": "maybe" is neither`, `row 5, column "unpaid_limit": "0" would`,
		`row 5, column "qty": "2.5" is not a whole number`, `row 7, column "sku": is empty`, "row 8: it has 7 cells", "row 9: a quote",
		`row 10, column "Price": "€1" is not in $`, `row 10, column "qty": "-3" cannot be negative`, "row 11: a quote",
	}
	if !slices.EqualFunc(strings.Split(got, "\n"), want, strings.HasPrefix) {
		t.Errorf("got\n%s", got)
	}
}

func TestAnOddFileIsReadRightlyOrRefusedWithAHint(t *testing.T) {
	for text, want := range map[string]string{
		"":                       "empty",
		"PK\x03\x04\x14\x00":     "workbook",
		"\xD0\xCF\x11\xE0\xA1":   "workbook",
		"code,name\na,A":         "--column sku=NAME",
		"sku,qty,Stock\na,1,2":   `"qty" and "Stock" could both be counted`,
		"sku,price,Price\na,1,2": "could both be price",
		"sku,price\na,5\n\nsku,name,price\nb,B,1":                                   "rows 1 and 4 both look like a header",
		"sku,name,price,counted\na,A,12,50,\nb,B,3,20,":                             "row 2: it has 5 cells",
		"Type,SKU,Name,Regular price\nsimple,a,A,1\nsimple,b,,2":                    "b||200|",
		"sku,price,Product Type\na,1,Bundle":                                        "a||100|",
		"sku,store_view_code,price\na,default,1":                                    "a||100|",
		"sku,name\na,Caf\xe9":                                                       "line 2 is not UTF-8",
		encode(t, simplifiedchinese.GBK, "编码,名称\na,杯"):                              "--encoding gbk",
		encode(t, unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), "sku\na"): "utf-16le",
		"sku\n" + strings.Repeat("a\n", sheet.MaxRows+1):                            "over 250000 rows",
	} {
		if got := read(text, cents()); !strings.Contains(got, want) {
			t.Errorf("%.40q gives %.200s, want %s", text, got, want)
		}
	}
	if got := read("sku,name\na,茶杯", sheet.Options{Encoding: simplifiedchinese.GBK}); !strings.Contains(got, "the file is UTF-8") {
		t.Errorf("UTF-8 that is read as GBK gives %s", got)
	}
	if _, err := sheet.Read(endless{}, cents()); !errors.Is(err, sheet.ErrTooLarge) {
		t.Errorf("an endless file gives %v", err)
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestAColumnCanBeNamedOrIgnored(t *testing.T) {
	const file = "Code,Stock,Main warehouse,price\na,1,2,free\nb,1,not stocked,"
	for want, mapped := range map[string]map[string]string{
		"a||-|-|2\nb||-|-|-": {"sku": "code", "counted": "main  WAREHOUSE", "price": ""},
		"a||100|-|-":         {"sku": "Code", "price": "Stock"},
		"names no column":    {"sku": "Code", "counted": "Shop"},
	} {
		options := cents()
		if options.Mapped = mapped; !strings.Contains(read(file, options), want) {
			t.Errorf("%v gives %s", mapped, read(file, options))
		}
	}
}

func TestTheCountsIDFollowsTheCountsAndNotThePrices(t *testing.T) {
	id := func(row string) string {
		s, err := sheet.Read(strings.NewReader("sku,price,on_hand,counted,date,note\n"+row), cents())
		testenv.Must(t, err)
		return s.CountID
	}
	ids := []string{id("a,1,5,4,May"), id("b,1,5,4,May"), id("a,1,6,4,May"), id("a,1,,4,May"), id("a,1,5,3,May"), id("a,1,5,4,June")}
	if corrected := id("b,3\na,2,5,4,May,dented"); corrected != ids[0] || id("a,,,1\nb,,,2") != id("b,,,2\na,,,1") || shop.CheckID("id", corrected) != nil {
		t.Errorf("a corrected price makes %s of %s", corrected, ids[0])
	}
	if slices.Sort(ids); len(slices.Compact(ids)) != 6 {
		t.Errorf("different counts share an ID: %v", ids)
	}
}

func written(t *testing.T, numbers sheet.Numbers, skus ...shop.SKU) string {
	t.Helper()
	var file strings.Builder
	w, err := sheet.NewWriter(&file, sheet.Layout{Numbers: numbers})
	testenv.Must(t, err)
	testenv.Must(t, w.Write(skus))
	return file.String()
}

func TestTextThatASpreadsheetWouldRewriteIsMarked(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", "+86": "'+86", "-5% off": "'-5% off", "@home": "'@home", " =A1": "' =A1", "'=1": "''=1", "007": "'007", "6901234567892": "'6901234567892",
		"1-2": "'1-2", "1E5": "'1E5", "MAR1": "'MAR1", "true": "'true", "1234": "1234", "'90s mug": "'90s mug", "2 mugs": "2 mugs", "杯子": "杯子", "marble-1": "marble-1",
	} {
		got := written(t, cents().Numbers, shop.SKU{ID: text, Name: text, Price: 5, OnSale: true, OnHand: 3})
		if got != "\uFEFFsku,name,price,on_sale,unpaid_limit,on_hand,short,counted\r\n"+want+","+want+",0.05,true,,3,0,\r\n" {
			t.Errorf("%q is written as %q", text, got)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		"sku,name,price,counted\na,\"A\nB\",12.50,3\n", "\uFEFFtitle\r\nSKU;价格;on_hand;库存\r\n'007;1.234,5 €;2;1\r\n", "\xff\xfes\x00k\x00u\x00\n\x00a\x00",
		"Handle,Title,Option1 Value,Variant SKU,Variant Price\nh,T,S,a,1\nh,,M,b,2\nh,,,,\n", "sku\tunpaid_limit\ton_sale\n\"a\tnone\tyes",
	} {
		f.Add([]byte(seed), uint8(2))
	}
	f.Fuzz(func(t *testing.T, file []byte, decimals uint8) {
		s, err := sheet.Read(bytes.NewReader(file), sheet.Options{Decimals: int(decimals % (sheet.MaxDecimals + 1))})
		if err != nil {
			return
		}
		last := 1
		for _, row := range s.Rows {
			for _, number := range []*int64{row.Price, row.Counted, row.OnHand, row.UnpaidLimit} {
				if number != nil && (*number < 0 || *number > shop.MaxNumber) {
					t.Errorf("row %d has the number %d", row.Number, *number)
				}
			}
			if row.Number <= last || !utf8.ValidString(row.SKU+row.DefaultName) || row.SKU == "" && !s.IsExport {
				t.Errorf("after row %d comes %+v", last, row)
			}
			last = row.Number
		}
	})
}

func FuzzRoundTrip(f *testing.F) {
	f.Add("007", "=SUM(A1)", int64(1250), uint8(2), false)
	f.Add("'1", "a;\"b\"\nc", int64(1250), uint8(3), false)
	f.Add("杯 子", "'-", int64(1250), uint8(3), true)
	f.Add("sku", "name", int64(shop.MaxNumber), uint8(0), true)
	f.Fuzz(func(t *testing.T, id, name string, price int64, decimals uint8, comma bool) {
		terms, err := shop.SKUInput{Name: name, Price: &price}.Terms()
		keptByCSV := name == strings.TrimSpace(name) && !strings.ContainsAny(name, "\r\x00") && utf8.ValidString(name)
		if err != nil || shop.CheckID("sku", id) != nil || id != shop.TrimID(id) || !keptByCSV {
			return
		}
		numbers := sheet.Numbers{Decimals: int(decimals % (sheet.MaxDecimals + 1))}
		if comma {
			numbers.DecimalMark = ","
		}
		file := written(t, numbers, shop.SKU{ID: id, Terms: terms})
		if got, want := read(file, sheet.Options{Numbers: numbers}), fmt.Sprintf("%s|%s|%d|true|-", id, name, price); got != want {
			t.Errorf("%q is read as %q", file, got)
		}
	})
}
