//! Terms, steps and redexes as the stepping commands show them.

use lopper_formats::Document;
use lopper_heap::Term;
use lopper_language::Focus;
use lopper_program::SystemId;
use lopper_rewrite::{Clog, Label, stuck_call};
use lopper_signature::Builtin;

use super::screen::{Extent, Ink, Margin, Page};
use super::walk::{Step, Walk};
use super::wording::counted;
use crate::failure::Failure;
use crate::job::Job;

const SHOWN_CLOGS: usize = 5;

/// A rule's name, or a function's with the number of its equation.
pub fn label_name(document: &Document, label: Label) -> String {
    match label {
        Label::Rule(rule) => document.program()[rule].name.to_string(),
        Label::Equation(function, index) => {
            format!("{}.{}", document.printer().name(function), index + 1)
        }
        Label::Builtin(Builtin::Apply) => "apply".into(),
        Label::Builtin(Builtin::Append) => "splice".into(),
        Label::Builtin(builtin) => builtin.name().into(),
        Label::Let => "let".into(),
    }
}

#[derive(Clone, Copy)]
pub struct View<'s, 'a> {
    pub job: &'s Job<'a>,
    pub page: Page<'s>,
}

impl View<'_, '_> {
    fn margin(self, number: &str, label: &str, [numbers, labels]: [usize; 2]) -> Margin {
        Margin::default().and(&format!("{number:numbers$}  ")).column(
            self.page.screen,
            Ink::Accent,
            label,
            labels,
        )
    }

    pub fn systems(self, chosen: Option<SystemId>) -> Result<(), Failure> {
        let systems = self.job.document.systems();
        if systems.is_empty() {
            self.page.line("the program has no systems")?;
        }
        for (name, system) in systems {
            self.page.row(
                &Margin::default().and(if Some(system) == chosen { "* " } else { "  " }),
                &name,
            )?;
        }
        Ok(())
    }

    pub fn position(self, walk: &Walk) -> Result<(), Failure> {
        let margin = Margin::default().and(&format!("#{}  ", walk.length()));
        Ok(self.page.term(&margin, walk.term(), Focus::default(), Extent::Paragraph).map(drop)?)
    }

    pub fn omission(self, steps: u64) -> Result<(), Failure> {
        if steps > 0 {
            self.page.line(&format!("... {} not shown", counted(steps, "earlier step")))?;
        }
        Ok(())
    }

    /// The last steps, each with its contractum marked, perhaps after the first one's redex.
    pub fn steps(self, walk: &Walk, most: u64, with_redex: bool) -> Result<(), Failure> {
        let steps = walk
            .last_steps(&self.job.spare_engine(None), most)
            .map_err(|it| self.job.stopped(it))?;
        let names: Vec<_> =
            steps.iter().map(|step| label_name(self.job.document, step.label)).collect();
        let widths = [walk.length().to_string().len() + 1, widest(&names)];
        let extent = if steps.len() == 1 { Extent::Paragraph } else { Extent::Item };
        if let Some(Step { number, path, before, after, .. }) = steps.first().filter(|_| with_redex)
        {
            self.page.term(
                &self.margin(&format!("#{}", number - 1), "", widths),
                before,
                Focus::on_change(path, before, after),
                extent,
            )?;
        }
        for (Step { number, path, before, after, .. }, name) in steps.iter().zip(&names) {
            self.page.term(
                &self.margin(&format!("#{number}"), name, widths),
                after,
                Focus::on_change(path, before, after),
                extent,
            )?;
        }
        Ok(())
    }

    pub fn redexes(self, walk: &Walk, most: usize) -> Result<(), Failure> {
        let (all, clogs) = walk.survey(&self.job.engine).map_err(|it| self.job.stopped(it))?;
        if all.is_empty() {
            return self.last_word(walk.term(), &clogs);
        }
        let shown = &all[..most.min(all.len())];
        let names: Vec<_> =
            shown.iter().map(|redex| label_name(self.job.document, redex.rule)).collect();
        let widths = [shown.len().to_string().len(), widest(&names).max(2)];
        for (index, (redex, name)) in shown.iter().zip(&names).enumerate() {
            let margin = self.margin(&(index + 1).to_string(), name, widths);
            let focus = Focus::on_change(&redex.path, walk.term(), &redex.apply(walk.term()));
            self.page.term(&margin, walk.term(), focus.clone(), Extent::Item)?;
            let arrow =
                Margin::default().and(&format!("{:>1$}  ", "=>", widths[0] + 2 + widths[1]));
            self.page.term(&arrow, &redex.contractum, focus.within_mark(), Extent::Item)?;
        }
        if shown.len() < all.len() {
            self.page.line(&format!(
                "... and {} more: `:redexes {}` lists all",
                all.len() - most,
                all.len()
            ))?;
        }
        self.clogs(&clogs)
    }

    fn clogs(self, clogs: &[Clog]) -> Result<(), Failure> {
        let mut lines: Vec<String> = Vec::new();
        for Clog { rule, subterm, blocker } in clogs {
            let (rule, [subterm, blocker]) = (
                &self.job.document.program()[*rule].name,
                [subterm, blocker].map(|it| self.page.phrase(it)),
            );
            let line = format!("`{rule}` clogs at {subterm}, on {blocker}");
            if lines.len() == SHOWN_CLOGS {
                lines.push("... and more clogs".into());
                break;
            } else if !lines.contains(&line) {
                lines.push(line);
            }
        }
        Ok(lines.iter().try_for_each(|line| self.page.line(line))?)
    }

    /// Says what kind of term a run has ended in.
    pub fn ending(self, walk: &Walk) -> Result<(), Failure> {
        let (_, clogs) = walk.survey(&self.job.engine).map_err(|it| self.job.stopped(it))?;
        self.last_word(walk.term(), &clogs)
    }

    fn last_word(self, term: &Term, clogs: &[Clog]) -> Result<(), Failure> {
        let call = stuck_call(self.job.document.program().signature(), term);
        self.page.line(&match call
            .filter(|call| lopper_signature::as_unknown(call.borrowed()).is_none())
        {
            _ if !clogs.is_empty() => "no redex: the term is stuck".into(),
            Some(call) => format!("no redex: the term is stuck on {}", self.page.phrase(&call)),
            None => "no redex: this is a normal form".into(),
        })?;
        self.clogs(clogs)
    }
}

fn widest(names: &[String]) -> usize {
    names.iter().map(|name| name.chars().count()).max().unwrap_or(0)
}
