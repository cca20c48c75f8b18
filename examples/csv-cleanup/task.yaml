contract:
  name: csv-cleanup
  description: Trim the cells of a CSV file, drop empty and repeated rows, and return it with commas.
  input_schema:
    type: object
    properties:
      path: {type: string}
      separator: {enum: [",", ";", "\t", "|"], description: Needed unless commas are plainly the separator.}
      encoding: {type: string, default: utf-8}
    required: [path]
    additionalProperties: false
  output_schema:
    type: object
    properties: {csv: {type: string}, rows: {type: integer}, duplicates: {type: integer}}
    required: [csv, rows, duplicates]
  capabilities: [files.read]
cases:
  - name: spaces, blank rows and a repeat
    input: {path: a.csv}
    calls:
      - name: files.read
        input: &file {root: data, path: a.csv}
        result: {text: "name , city\nAda, London\n\n,\n Ada,London \nBo,\n"}
    expected: {output: {csv: "name,city\nAda,London\nBo,\n", rows: 2, duplicates: 1}}
  - name: a European spreadsheet, with quotes and line breaks in cells
    input: {path: a.csv, separator: ";", encoding: windows-1252}
    calls:
      - name: files.read
        input: {root: data, path: a.csv, encoding: windows-1252}
        result: {text: "item;price\r\n\"5\"\" nail; zinc\";1,50\r\n\"two\nlines\";2"}
    expected: {output: {csv: "item,price\n\"5\"\" nail; zinc\",\"1,50\"\n\"two\nlines\",2\n", rows: 2, duplicates: 0}}
  - name: another separator is not guessed
    input: {path: a.csv}
    calls: [{name: files.read, input: *file, result: {text: "a;b\n1;2\n"}}]
    expected: {status: needs_agent, context: {header: a;b}}
  - name: a comma in the header does not hide another separator
    input: {path: a.csv}
    calls: [{name: files.read, input: *file, result: {text: "\nitem;price, net\nnail;1,50\n"}}]
    expected: {status: needs_agent, context: {header: "item;price, net"}}
  - name: nor does a comma in a title
    input: {path: a.csv}
    calls: [{name: files.read, input: *file, result: {text: "Report, March\nitem;price, net\nnail;1,50\n"}}]
    expected: {status: needs_agent, context: {row: "item;price, net"}}
  - name: nor do inch marks
    input: {path: a.csv}
    calls: [{name: files.read, input: *file, result: {text: "5\" pipe;price, net;6\" pipe\na;1,50;c\n"}}]
    expected: {status: needs_agent, context: {header: "5\" pipe;price, net;6\" pipe"}}
  - name: a semicolon in a few cells is text
    input: {path: a.csv}
    calls: [{name: files.read, input: *file, result: {text: "a,b\n1,x;y\n2,y;z\n3,x\n4,y\n"}}]
    expected: {output: {csv: "a,b\n1,x;y\n2,y;z\n3,x\n4,y\n", rows: 4, duplicates: 0}}
  - name: decimal commas stay whole once the separator is given
    input: {path: a.csv, separator: ";"}
    calls: [{name: files.read, input: *file, result: {text: "item;price, net\nnail;1,50\n"}}]
    expected: {output: {csv: "item,\"price, net\"\nnail,\"1,50\"\n", rows: 1, duplicates: 0}}
  - name: a separator that the header does not have
    input: {path: a.csv, separator: ","}
    calls: [{name: files.read, input: *file, result: {text: "\"a\"\t\"b, c\"\n"}}]
    expected: {status: needs_agent, context: {header: "\"a\"\t\"b, c\""}}
  - name: a separator inside quotes is text
    input: {path: a.csv}
    calls: [{name: files.read, input: *file, result: {text: "\"a;\nb\",c\n1,2\n"}}]
    expected: {output: {csv: "\"a;\nb\",c\n1,2\n", rows: 1, duplicates: 0}}
  - name: a stated separator
    input: {path: a.csv}
    calls: [{name: files.read, input: *file, result: {text: "sep=;\r\na;b\r\n1;2\r\n"}}]
    expected: {output: {csv: "a,b\n1,2\n", rows: 1, duplicates: 0}}
  - name: an uneven row
    input: {path: a.csv}
    calls: [{name: files.read, input: *file, result: {text: "a,b\n1,2,3\n"}}]
    expected: {status: needs_agent, context: {row: ["1", "2", "3"]}}
  - name: a title is not taken for the header
    input: {path: a.csv}
    calls: [{name: files.read, input: *file, result: {text: "Prices,\nitem,price\nnail,2\n"}}]
    expected: {status: needs_agent, context: {row: [Prices, ""]}}
  - name: row numbers and an empty column need no name
    input: {path: a.csv}
    calls: [{name: files.read, input: *file, result: {text: ",item,\n0,nail,\n"}}]
    expected: {output: {csv: ",item,\n0,nail,\n", rows: 1, duplicates: 0}}
  - name: a row of empty cells before the header hides no separator
    input: {path: a.csv}
    calls: [{name: files.read, input: *file, result: {text: ",\n a;b \n"}}]
    expected: {status: needs_agent, context: {header: a;b}}
  - name: one column has no separator to check
    input: {path: a.csv, separator: ";"}
    calls: [{name: files.read, input: *file, result: {text: "item\nnail\n"}}]
    expected: {output: {csv: "item\nnail\n", rows: 1, duplicates: 0}}
  - name: a column without a name, with data in one row
    input: {path: a.csv}
    calls: [{name: files.read, input: *file, result: {text: "item,\nnail,\npin,2\n"}}]
    expected: {status: needs_agent, context: {row: [item, ""]}}
  - name: an open quote
    input: {path: a.csv}
    calls: [{name: files.read, input: *file, result: {text: "a,b\n1,\"2\n"}}]
    expected: {status: failed, code: bad_quote, message: A quote on line 2 is not closed.}
  - name: an empty file
    input: {path: a.csv}
    calls: [{name: files.read, input: *file, result: {text: "\n"}}]
    expected: {status: not_applicable}
  - name: not UTF-8
    input: {path: a.csv}
    calls: [{name: files.read, input: *file, error: {code: not_text, message: give its encoding}}]
    expected: {status: needs_agent, reason: give its encoding}
  - name: a missing file
    input: {path: a.csv}
    calls: [{name: files.read, input: *file, error: {code: not_found, message: no such file}}]
    expected: {status: failed, code: unreadable, message: no such file}
  - name: a single column
    input: {path: a.csv}
    calls: [{name: files.read, input: *file, result: {text: "name\nAda\n"}}]
    expected: {output: {csv: "name\nAda\n", rows: 1, duplicates: 0}}
