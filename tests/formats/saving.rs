//! Files as people save them read like clean ones.

use std::fs::File;
use std::path::Path;

use crate::SAMPLES;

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
