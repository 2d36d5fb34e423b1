//! A trivial adapter for `corpora/logged/queue.tex` with a capacity of 8, to time `run` itself:
//!
//! ```text
//! cargo build --release --bins --examples
//! target/release/zoracle run corpora/logged/queue.tex --set capacity=8 -- target/release/examples/queue_adapter
//! ```

use std::collections::VecDeque;

use serde_json::{Value, json};

const CAPACITY: usize = 8;

fn main() -> std::io::Result<()> {
    let mut jobs = VecDeque::new();
    for line in std::io::stdin().lines() {
        let mut call: Value = serde_json::from_str(&line?)?;
        let answer = match call["_op"].as_str() {
            Some("Put") if jobs.len() == CAPACITY => json!({"reply!": "full"}),
            Some("Put") => {
                jobs.push_back(call["job?"].take());
                json!({"reply!": "ok"})
            }
            Some("Take") => match jobs.pop_front() {
                Some(job) => json!({"reply!": "ok", "job!": job}),
                None => json!({"reply!": "empty", "job!": 0}),
            },
            _ => {
                jobs.clear();
                json!({})
            }
        };
        println!("{answer}");
    }
    Ok(())
}
