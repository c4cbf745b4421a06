//! From a set's files as served to one plain CSV.

use std::io::{Cursor, Read, Write};

use anyhow::{Context, Result, bail, ensure};
use driftlearn::sources::{Reader, write_csv};
use matfile::{MatFile, NumericData};
use ndarray::{Array1, Array2, ArrayView2, Axis, ShapeBuilder};
use ndarray_npy::ReadNpyExt;
use zip::ZipArchive;

use super::catalogue::{Container, Dataset};

/// Writes the table, and gives its number of rows.
pub fn convert(dataset: &Dataset, files: &[Vec<u8>], out: impl Write) -> Result<u64> {
    let copy = |text: &mut (dyn Read + Send)| -> Result<u64> {
        Ok(write_csv(Reader::new(text, &dataset.name, &dataset.served_options())?, out)?)
    };
    let rows = match (&dataset.container, files) {
        (Container::Text, [table]) => copy(&mut table.as_slice()),
        (Container::Text, [features, labels]) => {
            copy(&mut side_by_side(features, labels, dataset.delimiter.unwrap_or(','))?.as_bytes())
        }
        (Container::Zip(ending), [archive]) => copy(&mut member(archive, ending)?.as_slice()),
        (Container::Matlab(name), [file]) => copy(&mut matlab(file, name)?.as_bytes()),
        (Container::Numpy([features, labels]), [archive]) => {
            let mut table =
                Array2::<f32>::read_npy(member(archive, features)?.as_slice())?.mapv(f64::from);
            let labels =
                Array1::<i32>::read_npy(member(archive, labels)?.as_slice())?.mapv(f64::from);
            table.push(Axis(1), labels.view())?;
            copy(&mut as_text(table.view()).as_bytes())
        }
        _ => bail!("its number of files does not suit its container"),
    }?;
    ensure!(
        dataset.rows.is_none_or(|expected| expected == rows),
        "it has {rows} rows, which is not the catalogued number"
    );
    Ok(rows)
}

fn side_by_side(features: &[u8], labels: &[u8], delimiter: char) -> Result<String> {
    let features = str::from_utf8(features)?.lines();
    let labels = str::from_utf8(labels)?.lines();
    ensure!(
        features.clone().count() == labels.clone().count(),
        "it has more or fewer labels than rows"
    );
    Ok(features
        .zip(labels)
        .map(|(x, label)| format!("{}{delimiter}{label}\n", x.trim_end()))
        .collect())
}

fn member(archive: &[u8], ending: &str) -> Result<Vec<u8>> {
    let mut archive = ZipArchive::new(Cursor::new(archive))?;
    for index in 0..archive.len() {
        let mut member = archive.by_index(index)?;
        let name = member.name()?.into_owned();
        if name.ends_with(ending) && !name.starts_with("__MACOSX") {
            let mut bytes = Vec::new();
            member.read_to_end(&mut bytes)?;
            return Ok(bytes);
        }
    }
    bail!("the archive has no `{ending}`")
}

fn matlab(file: &[u8], name: &str) -> Result<String> {
    let file = MatFile::parse(file)?;
    let matrix =
        file.find_by_name(name).with_context(|| format!("the file has no matrix `{name}`"))?;
    let (&[rows, columns], NumericData::Double { real, .. }) =
        (matrix.size().as_slice(), matrix.data())
    else {
        bail!("`{name}` is no matrix of doubles");
    };
    Ok(as_text(ArrayView2::from_shape((rows, columns).f(), real)?))
}

fn as_text(table: ArrayView2<'_, f64>) -> String {
    table
        .outer_iter()
        .map(|row| row.iter().map(f64::to_string).collect::<Vec<_>>().join(",") + "\n")
        .collect()
}

#[cfg(test)]
mod tests {
    use ndarray::array;
    use ndarray_npy::WriteNpyExt;
    use zip::{ZipWriter, write::SimpleFileOptions};

    use super::*;

    fn converted(dataset: Dataset, files: &[Vec<u8>]) -> String {
        let mut out = Vec::new();
        convert(&dataset, files, &mut out).unwrap();
        String::from_utf8(out).unwrap()
    }

    #[test]
    fn labels_in_their_own_file_or_in_the_first_column_end_up_last() {
        let headless = Dataset { header: Some(false), delimiter: Some(' '), ..Dataset::default() };
        let expected = "column1,column2,column3\n0.5,2,a\n";
        assert_eq!(
            converted(headless.clone(), &[b"0.50 2 \r\n".to_vec(), b"a\n".to_vec()]),
            expected
        );
        let label_first = Dataset { target: Some(1), ignore: vec![3], ..headless };
        assert_eq!(converted(label_first, &[b"a 7 8\n".to_vec()]), "column2,column1\n7,a\n");
    }

    #[test]
    fn numpy_arrays_are_joined() {
        let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
        archive.start_file("X.npy", SimpleFileOptions::default()).unwrap();
        array![[1.5_f32, 2.0], [3.0, 4.0]].write_npy(&mut archive).unwrap();
        archive.start_file("y.npy", SimpleFileOptions::default()).unwrap();
        array![6_i32, 0].write_npy(&mut archive).unwrap();
        let dataset = Dataset {
            container: Container::Numpy(["X.npy".into(), "y.npy".into()]),
            ..Dataset::default()
        };
        let table = converted(dataset, &[archive.finish().unwrap().into_inner()]);
        assert_eq!(table, "column1,column2,column3\n1.5,2,6\n3,4,0\n");
    }
}
