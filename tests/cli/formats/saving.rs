//! Files as people save them read like clean ones.

use std::fs::File;
use std::path::Path;

use super::SAMPLES;

fn savings(text: &str) -> [(&'static str, Vec<u8>); 7] {
    let marked = format!("\u{feff}{text}");
    [
        ("CRLF", text.replace('\n', "\r\n").into()),
        ("CR", text.replace('\n', "\r").into()),
        ("tabs", text.replace("\n  ", "\n\t").replace(", ", ",\t").into()),
        ("no last newline", text.trim_end().into()),
        ("blank lines", format!("\n\n{}\n", text.replace('\n', "  \n\n")).into()),
        ("UTF-16", marked.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("BOM", marked.into()),
    ]
}

#[test]
fn each_way_of_saving_gives_the_clean_result() {
    for sample in SAMPLES {
        let clean = sample.command(&sample.path()).output().unwrap();
        assert!(clean.status.success() && !clean.stdout.is_empty(), "{}: {clean:?}", sample.name);
        for (saving, bytes) in savings(&sample.text()) {
            assert_eq!(sample.run_on("Übung ", &bytes, &[]), clean, "{}, {saving}", sample.name);
        }
    }
}

#[test]
fn standard_input_reads_as_the_file_does() {
    for sample in SAMPLES {
        let file = File::open(sample.path()).unwrap();
        let piped = sample.command(Path::new("-")).stdin(file).output().unwrap();
        assert_eq!(piped, sample.command(&sample.path()).output().unwrap(), "{}", sample.name);
    }
}

#[test]
fn a_closed_pipe_ends_each_command_quietly() {
    for sample in SAMPLES {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ran = sample.command(&sample.path()).stdout(writer).output().unwrap();
        assert!(ran.status.success() && ran.stderr.is_empty(), "{}: {ran:?}", sample.name);
    }
}

#[test]
fn a_bad_byte_in_a_comment_is_harmless() {
    for sample in SAMPLES {
        let (before, after) = match Path::new(sample.name).extension().unwrap().to_str().unwrap() {
            "json" => continue,
            "lop" => ("// \"", "`"),
            "rec" | "bnf" => ("# '", ""),
            "trs" => ("(COMMENT (a) ", ")"),
            _ => ("; |", "\""),
        };
        let comment = [before.as_bytes(), b"Ren\xe9", after.as_bytes(), b"\n"].concat();
        let bytes = [&comment, sample.text().as_bytes(), &comment].concat();
        let clean = sample.command(&sample.path()).output().unwrap();
        assert_eq!(sample.run_on("", &bytes, &[]), clean, "{}", sample.name);
    }
}

#[test]
fn a_bad_byte_anywhere_else_is_an_error_at_its_place() {
    // Each `%` is the byte, after what only looks like the start of a comment.
    let texts = [
        "\neval \"// %\"",
        "REC-SPEC A # b\nSORTS   A%",
        "[1,\n\"2 // 3 %\"]",
        "(format TRS)\n(fun |a; %| 0)",
        "(COMMENT)\n(VAR x y %)",
        "; a\n(role a %)",
        "# a\ns ::= '# %'",
    ];
    for (sample, text) in SAMPLES.iter().zip(texts) {
        let bytes: Vec<u8> = text.bytes().map(|it| if it == b'%' { 0xe9 } else { it }).collect();
        let ran = sample.run_on("", &bytes, &[]);
        let message = String::from_utf8(ran.stderr).unwrap();
        let place =
            format!("{}:2:{}", sample.name, text.lines().nth(1).unwrap().find('%').unwrap() + 1);
        let is_explained = message.contains(&place) && message.contains("save the file as UTF-8");
        assert!(ran.status.code() == Some(2) && is_explained, "{message}");
    }
}

#[test]
fn the_error_for_another_encoding_names_its_conversion() {
    for sample in SAMPLES {
        let wide =
            |order: fn(u16) -> [u8; 2]| sample.text().encode_utf16().flat_map(order).collect();
        let savings: [(_, Vec<u8>); 3] = [
            ("LATIN1", [b"\xe9", sample.text().as_bytes()].concat()),
            ("UTF-16LE", wide(u16::to_le_bytes)),
            ("UTF-16BE", wide(u16::to_be_bytes)),
        ];
        for (code, bytes) in savings {
            let message = String::from_utf8(sample.run_on("", &bytes, &[]).stderr).unwrap();
            assert!(message.contains(&format!("`iconv -f {code} -t UTF-8`")), "{message}");
        }
    }
}
