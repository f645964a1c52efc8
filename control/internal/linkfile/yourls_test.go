package linkfile

import (
	"bytes"
	"compress/gzip"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"waypost/shared/fault"
)

func packed(t *testing.T, text string) string {
	t.Helper()
	var file bytes.Buffer
	w := gzip.NewWriter(&file)
	if _, err := w.Write([]byte(text)); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	return file.String()
}

// readHistory describes the links and the clicks of a file, the links first.
func readHistory(file string) (got []string, s Summary, err error) {
	var clicks []string
	s, err = Read(strings.NewReader(file), "", func(e Entry) error {
		got = append(got, describe(e))
		return nil
	}, func(c Click) error {
		clicks = append(clicks, fmt.Sprintf("%s %s %s %q %q %s", c.Source.Key, c.At.UTC().Format(time.DateTime), c.Addr, c.Agent, c.Referrer, c.Country))
		return nil
	})
	return append(got, clicks...), s, err
}

// ticks writes backquotes, which a raw string cannot hold.
var ticks = strings.NewReplacer("´", "`").Replace

var mysqlDump = ticks(`-- MySQL dump 10.13  Distrib 8.0.36, for Linux (x86_64)
--
-- Host: localhost    Database: it's; short
/*!40101 SET @OLD_CHARACTER_SET_CLIENT=@@CHARACTER_SET_CLIENT */;
/*!40103 SET TIME_ZONE='+00:00' */;
DROP TABLE IF EXISTS ´yourls_log´;
CREATE TABLE ´yourls_log´ (
  ´click_id´ int NOT NULL AUTO_INCREMENT,
  ´click_time´ datetime NOT NULL,
  ´shorturl´ varchar(100) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin NOT NULL,
  ´referrer´ varchar(200) NOT NULL,
  ´user_agent´ varchar(255) NOT NULL COMMENT 'a, b)',
  ´ip_address´ varchar(41) NOT NULL,
  ´country_code´ char(2) NOT NULL,
  PRIMARY KEY (´click_id´),
  KEY ´shorturl´ (´shorturl´)
) ENGINE=InnoDB AUTO_INCREMENT=3 DEFAULT CHARSET=utf8mb4;
LOCK TABLES ´yourls_log´ WRITE;
INSERT INTO ´yourls_log´ VALUES (1,'2024-03-01 10:00:00','007','direct','-','192.0.2.1',''),(2,'2024-03-02 23:59:59','007','https://t.co/x','A (b; c)','2001:db8::1','DE');
UNLOCK TABLES;
INSERT INTO ´yourls_options´ VALUES (1,'active_plugins','a:1:{i:0;s:3:\"a;b\";}');
CREATE TABLE ´yourls_url´ (
  ´keyword´ varchar(100) NOT NULL DEFAULT '',
  ´url´ text NOT NULL,
  ´title´ text,
  ´timestamp´ timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP,
  ´ip´ varchar(41) NOT NULL,
  ´clicks´ int unsigned NOT NULL,
  PRIMARY KEY (´keyword´),
  KEY ´url_idx´ (´url´(30))
);
INSERT INTO ´yourls_url´ VALUES ('007','https://example.com/?a=1;b','It\'s \"thé\"','2024-01-01 08:00:00','192.0.2.1',5),('b','https://example.com/b',NULL,'2024-01-02 08:00:00','',0);
-- Dump completed`)

var dumpContent = []string{
	`/007 https://example.com/?a=1;b "It's \"thé\"" from 2024-01-01T08:00:00Z 5 clicks`,
	"/b https://example.com/b from 2024-01-02T08:00:00Z",
	`007 2024-03-01 10:00:00 192.0.2.1 "" "direct" `,
	`007 2024-03-02 23:59:59 2001:db8::1 "A (b; c)" "https://t.co/x" DE`,
}

func TestADumpIsReadAsEachToolWritesIt(t *testing.T) {
	const (
		links = `('007', 'https://example.com/?a=1;b', 'It''s "thé"', '2024-01-01 08:00:00', '192.0.2.1', 5),
('b', 'https://example.com/b', NULL, '2024-01-02 08:00:00', '', 0);
`
		clicks = `(1, '2024-03-01 10:00:00', 0x303037, 'direct', '-', '192.0.2.1', ''),
(2, '2024-03-02 23:59:59', _binary '007', 'https://t.co/x', 'A (b; c)', '2001:db8::1', 'DE');
`
	)
	for name, c := range map[string]struct {
		file  string
		notes []string
	}{
		"mysqldump":             {file: mysqlDump},
		"packed":                {file: packed(t, mysqlDump)},
		"saved on Windows":      {file: "\ufeff" + strings.ReplaceAll(mysqlDump, "\n", "\r\n")},
		"MariaDB, a row a line": {file: "/*M!999999\\- enable the sandbox mode */ \n" + strings.NewReplacer("VALUES (", "VALUES\n(", "),(", "),\n(").Replace(mysqlDump)},
		"made through a terminal": {file: "Enter password: \r\nmysqldump: [Warning] Using a password on the command line interface can be insecure.\r\n" +
			strings.ReplaceAll(mysqlDump, "\nINSERT", "\n/usr/bin/mariadb-dump: Couldn't read the tablespaces\nINSERT")},
		"--replace, ANSI quotes":   {file: strings.NewReplacer("INSERT INTO", "REPLACE INTO", "`", `"`).Replace(mysqlDump)},
		"no definitions or prefix": {file: "insert ignore into url values " + links + "INSERT INTO log VALUES " + clicks},
		"phpMyAdmin, the links first": {file: ticks(`-- phpMyAdmin SQL Dump
SET SQL_MODE = "NO_AUTO_VALUE_ON_ZERO";
START TRANSACTION;
DELIMITER $$
CREATE PROCEDURE p() BEGIN SELECT 1; INSERT INTO my_log VALUES (1); END$$
DELIMITER ;
INSERT INTO ´db´.´my_url´ (´keyword´, ´url´, ´title´, ´timestamp´, ´ip´, ´clicks´) VALUES
` + links + `INSERT INTO ´db´.´my_log´ (´click_id´, ´click_time´, ´shorturl´, ´referrer´, ´user_agent´, ´ip_address´, ´country_code´) VALUES
` + clicks + "ALTER TABLE ´my_log´ ADD PRIMARY KEY (´click_id´);\nCOMMIT;\n")},
		"a plugin's column": {
			strings.NewReplacer("  PRIMARY KEY (`keyword`)", "`rank` int, PRIMARY KEY (`keyword`)", ",5)", ",5,-1.5)", ",0)", ",0,now())").Replace(mysqlDump), []string{`"rank" is not a column`},
		},
		"other programs and a second YOURLS": {
			"INSERT INTO blog VALUES (1,2,3,4,5,6,7);\n" + mysqlDump + "\nUSE other;\nINSERT INTO yourls_log VALUES " + clicks,
			[]string{`1: The table "blog" was left out`, `"other.yourls_log" was left out`},
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, summary, err := readHistory(c.file)
			if diff := cmp.Diff(dumpContent, got); diff != "" || err != nil || summary.Format != "yourls-sql" {
				t.Errorf("read as %s: %v\n%s", summary.Format, err, diff)
			}
			expectNotes(t, summary.Notes, c.notes...)
		})
	}
}

func TestAFaultOfADumpIsNamed(t *testing.T) {
	damaged := []byte(packed(t, mysqlDump))
	damaged[len(damaged)-6]++
	for want, file := range map[string]string{
		"no rows of YOURLS's table of links":  strings.ReplaceAll(mysqlDump, "yourls_url", "posts"),
		"cut short at line 19":                dumpBefore("t.co"),
		"32: The file is cut short":           dumpBefore(",NULL,"),
		`32: The value of "title" is not`:     strings.ReplaceAll(mysqlDump, "é", "\xe9"),
		"32: This row has 7 values":           strings.ReplaceAll(mysqlDump, ",0);", ",0,0);"),
		"32: This row has more than 1 MiB":    strings.ReplaceAll(mysqlDump, "thé", strings.Repeat("x", MaxRow)),
		"32: The SQL is broken":               strings.ReplaceAll(mysqlDump, ",5),", ",5)"),
		"packed file is cut short":            packed(t, mysqlDump)[:200],
		"packed file is damaged":              string(damaged),
		"Only an SQL dump may be packed with": packed(t, "url\nexample.com\n"),
	} {
		if got, _, err := readHistory(file); !strings.Contains(fmt.Sprint(got, err), want) || err != nil && !fault.Is(err, fault.InvalidRequest) {
			t.Errorf("got %.300q and %v, want %q", got, err, want)
		}
	}
}

func TestATableUnderATitleIsNoDump(t *testing.T) {
	for _, title := range []string{"# links", "-- links --", "Create table of links", "Set up in May", "Warning: old links", "Insert into the newsletter"} {
		if _, summary, err := readHistory(title + "\nurl\nexample.com\n"); err != nil || summary.Format != "plain" {
			t.Errorf("%q: read as %s: %v", title, summary.Format, err)
		}
	}
}

func TestAnyTextSurvivesADump(t *testing.T) {
	escape := strings.NewReplacer(`\`, `\\`, "'", `\'`, "\n", `\n`, "\r", `\r`, "\x00", `\0`, "\x1a", `\Z`).Replace
	double := strings.NewReplacer(`\`, `\\`, "'", "''").Replace
	rapid.Check(t, func(t *rapid.T) {
		want := strings.Join(rapid.SliceOf(rapid.SampledFrom([]string{
			"'", `"`, `\`, "`", "\n", "\r", "\x00", "\x1a", ";", "),(", "-- ", "/*", "#", "%", "_", "n", "NULL", "é", "\xff",
		})).Draw(t, "text"), "")
		literal := rapid.SampledFrom([]string{
			"'" + escape(want) + "'", "_utf8mb4'" + double(want) + "'", "X'" + hex.EncodeToString([]byte(want)) + "'",
		}).Draw(t, "literal")
		row := "(1,'2024-03-01 10:00:00','k'," + literal + ",'a','','')"
		var got []string
		_, err := Read(strings.NewReader("INSERT INTO log VALUES "+row+","+row+"; INSERT INTO url (keyword, url) VALUES ('k', 'example.com');"), "",
			func(e Entry) error { return e.Err }, func(c Click) error { got = append(got, c.Referrer); return nil })
		if err != nil || !cmp.Equal(got, []string{want, want}) {
			t.Fatalf("got %q: %v", got, err)
		}
	})
}

func TestADumpThatIsCutGivesNoHalfRow(t *testing.T) {
	for size := strings.Index(mysqlDump, "DROP"); size < len(mysqlDump); size++ {
		got, _, err := readHistory(mysqlDump[:size])
		for _, item := range got {
			if !slices.Contains(dumpContent, item) && !strings.Contains(item, "cut short") && !strings.Contains(item, "broken") {
				t.Fatalf("the first %d bytes give %q: %v", size, item, err)
			}
		}
	}
}

func TestAMangledDumpEndsInARefusalAtWorst(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		file := []byte(mysqlDump)
		for range rapid.IntRange(1, 8).Draw(t, "changes") {
			file[rapid.IntRange(0, len(file)-1).Draw(t, "place")] = rapid.SampledFrom([]byte("'`\"\\(),;_x0/*-# \n")).Draw(t, "byte")
		}
		if _, _, err := readHistory(string(file)); err != nil && !fault.Is(err, fault.InvalidRequest) {
			t.Fatal(err)
		}
	})
}

func dumpBefore(text string) string {
	before, _, _ := strings.Cut(mysqlDump, text)
	return before
}
