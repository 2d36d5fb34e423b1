//! Checkers written by hand, each for one spec and the columns that `make_log.py` writes.
//!
//! Usage: `check_log bank|queue|cards LOG`. The queue's capacity is 5.

use std::collections::BTreeMap;
use std::error::Error;
use std::process::ExitCode;

use csv::StringRecord;
use serde::Deserialize;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const CAPACITY: usize = 5;

fn main() -> Result<ExitCode> {
    let args: Vec<String> = std::env::args().collect();
    let [_, system, log] = args.as_slice() else { return Err("usage: check_log SYSTEM LOG".into()) };
    let check = match system.as_str() {
        "bank" => bank,
        "queue" => queue,
        "cards" => cards,
        _ => return Err("the systems are bank, queue and cards".into()),
    };
    let (mut rows, mut row, mut failed) = (csv::Reader::from_path(log)?, StringRecord::new(), 0);
    while rows.read_record(&mut row)? {
        failed += u64::from(!check(&row)?);
    }
    println!("{failed} failed");
    Ok(ExitCode::from(u8::from(failed > 0)))
}

fn bank(row: &StringRecord) -> Result<bool> {
    let mut bal: BTreeMap<&str, u64> = serde_json::from_str(&row[1])?;
    let new: BTreeMap<&str, u64> = serde_json::from_str(&row[6])?;
    let (amount, src, dst): (u64, _, _) = (row[2].parse()?, &row[3], &row[4]);
    let report = match (bal.get(src), bal.get(dst)) {
        _ if src == dst => "sameAccount",
        (Some(&from), _) if from < amount => "notEnough",
        (Some(&from), Some(&to)) => {
            bal.extend([(src, from - amount), (dst, to + amount)]);
            "ok"
        }
        _ => return Ok(false),
    };
    Ok(report == &row[5] && new == bal)
}

fn queue(row: &StringRecord) -> Result<bool> {
    let mut jobs: Vec<u64> = serde_json::from_str(&row[1])?;
    let new: Vec<u64> = serde_json::from_str(&row[6])?;
    if jobs.len() != row[2].parse::<usize>()? || new.len() != row[7].parse::<usize>()? {
        return Ok(false);
    }
    let valid = jobs.len() <= CAPACITY;
    let answered = if &row[0] == "Put" {
        let room = jobs.len() < CAPACITY;
        jobs.extend(Some(row[3].parse::<u64>()?).filter(|_| room));
        &row[5] == if room { "ok" } else { "full" }
    } else {
        let (job, reply) = if jobs.is_empty() { (0, "empty") } else { (jobs.remove(0), "ok") };
        job == row[4].parse::<u64>()? && reply == &row[5]
    };
    Ok(valid && answered && new == jobs)
}

#[derive(Deserialize, PartialEq)]
struct Card {
    credit: i64,
    mode: Mode,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Mode {
    Open,
    Frozen,
}

fn cards(row: &StringRecord) -> Result<bool> {
    let mut table: BTreeMap<&str, Card> = serde_json::from_str(&row[1])?;
    let new: BTreeMap<&str, Card> = serde_json::from_str(&row[5])?;
    if table.values().chain(new.values()).any(|card| !(0..=1000).contains(&card.credit)) {
        return Ok(false);
    }
    let answered = match (&row[0], table.get_mut(&row[2])) {
        ("Issue", None) => table.insert(&row[2], Card { credit: 0, mode: Mode::Open }).is_none(),
        ("Toggle", Some(card)) => {
            card.mode = if card.mode == Mode::Open { Mode::Frozen } else { Mode::Open };
            true
        }
        (op @ ("Load" | "Pay"), Some(card)) => {
            let amount: i64 = row[3].parse()?;
            let moved = card.credit + if op == "Load" { amount } else { -amount };
            let ok = (0..=1000).contains(&moved) && (op == "Load" || card.mode == Mode::Open);
            if ok {
                card.credit = moved;
            }
            amount > 0 && &row[4] == if ok { "ok" } else { "declined" }
        }
        _ => false,
    };
    Ok(answered && new == table)
}
