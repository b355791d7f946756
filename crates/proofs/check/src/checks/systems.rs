//! The properties of a system, and the claims on it.
//!
//! All the questions that start from the same terms share one search, and each graph is built once.

use indexmap::{IndexMap, IndexSet};
use lopper_heap::Term;
use lopper_limits::Limit;
use lopper_program::{Demand, Property, RuleId, Statement, SystemId};
use lopper_rewrite::Probe;

use super::Checker;
use super::domains::Domain;
use super::system_proofs::Proofs;
use crate::finding::{Counterexample, Extent, Finding, Replay, Section, Subject, Verdict, Weight};
use crate::testing::{
    Bounds, Effort, Graph, Judge, Judgement, Question, Template, Trial, within_limits,
};

/// What is asked of every system, unless a claim speaks of the same.
const USUAL: [(Property, Weight); 6] = [
    (Property::Termination, Weight::Required),
    (Property::UniqueNormalForms, Weight::Required),
    (Property::Confluence, Weight::Required),
    (Property::LocalConfluence, Weight::Note),
    (Property::StrongConfluence, Weight::Note),
    (Property::Diamond, Weight::Note),
];

struct Inquiry<'p> {
    question: Question,
    domains: Vec<Domain<'p>>,
    /// Whether the claim is that the answer is no.
    is_denial: bool,
    extent: Extent,
    /// Whether its search was dropped, or never made, once the check had failed.
    was_dropped: bool,
    finding: Finding,
}

/// A claim on one of these stands in for the usual questions about all of them.
fn family(question: Question) -> Question {
    match question {
        Question::Has(Property::UniqueNormalForms) => Question::Has(Property::Confluence),
        Question::EndsIn(_) | Question::Progress(_) => Question::Progress(None),
        other => other,
    }
}

impl<'p> Checker<'_, '_, 'p> {
    pub(super) fn system(&self, system: SystemId) -> Result<Section, Limit> {
        let rules = self.lab.program.rules_of(system);
        let (proofs, mut inquiries) =
            (self.proofs(system, &rules)?, self.inquiries(system, &rules));
        let mut fired: IndexMap<_, _> = rules.iter().map(|&rule| (rule, 0)).collect();
        let mut domains: Vec<Domain<'_>> = Vec::new();
        for domain in inquiries.iter().flat_map(|it| &it.domains) {
            if !domains.contains(domain) {
                domains.push(domain.clone());
            }
        }
        for domain in &domains {
            let has_failed = self.has_failed(inquiries.iter());
            let mut asked: Vec<_> =
                inquiries.iter_mut().filter(|it| it.domains.contains(domain)).collect();
            if !has_failed {
                self.campaign(
                    system,
                    domain,
                    &proofs,
                    self.share(domains.len()),
                    &mut asked,
                    &mut fired,
                )?;
            }
            let has_failed = has_failed || self.has_failed(asked.iter().map(|it| &**it));
            asked.iter_mut().for_each(|it| it.was_dropped |= has_failed);
        }
        let findings = inquiries.into_iter().filter_map(|inquiry| self.conclude(inquiry, &proofs));
        Ok(Section {
            subject: Subject::System(system),
            findings: findings.collect(),
            fired: fired.into_iter().collect(),
        })
    }

    fn has_failed<'i>(&self, mut inquiries: impl Iterator<Item = &'i Inquiry<'i>>) -> bool {
        self.plan.fail_fast && inquiries.any(|it| !it.is_denial && it.finding.is_failure())
    }

    fn inquiries(&self, system: SystemId, rules: &[RuleId]) -> Vec<Inquiry<'p>> {
        let usual = self.usual_domains(rules);
        let inquiry = |question, domains, is_denial, finding| Inquiry {
            question,
            domains,
            is_denial,
            extent: Extent::Whole,
            was_dropped: false,
            finding,
        };
        let mut claimed = Vec::new();
        for claim in self.plan.claims {
            let Statement::System(about) = &claim.statement else { continue };
            let question = match about.demand {
                _ if about.system != system => continue,
                Demand::Has(property) | Demand::Lacks(property) => Question::Has(property),
                Demand::Decreases(function) => Question::Decreases(function),
                Demand::Preserves(function) => Question::Preserves(function),
                Demand::AgreesWith(other) => Question::AgreesWith(other),
                Demand::EndsIn(predicate) => Question::EndsIn(predicate),
            };
            let finding = Finding { is_claim: true, ..Finding::new(&claim.name, Weight::Required) };
            let is_denial = matches!(about.demand, Demand::Lacks(_));
            claimed.push(inquiry(question, self.claimed_domains(about), is_denial, finding));
        }
        let progress =
            match self.plan.conventions.game.filter(|_| usual.iter().any(|it| it.is_game)) {
                Some(game) => ("progress", Question::Progress(Some(game.val)), Weight::Required),
                None => ("progress", Question::Progress(None), Weight::Note),
            };
        let properties =
            USUAL.map(|(property, weight)| (property.name(), Question::Has(property), weight));
        let is_open = |question| !claimed.iter().any(|it| family(it.question) == family(question));
        let asked = properties
            .into_iter()
            .chain([progress])
            .filter(|it| !self.plan.claims_only && !usual.is_empty() && is_open(it.1));
        let mut all: Vec<_> = asked
            .map(|(name, question, weight)| {
                // Only a game has to end in a value.
                let is_asked = |it: &&Domain<'_>| {
                    it.is_game || !matches!(question, Question::Progress(Some(_)))
                };
                inquiry(
                    question,
                    usual.iter().filter(is_asked).cloned().collect(),
                    false,
                    Finding::new(name, weight),
                )
            })
            .collect();
        all.append(&mut claimed);
        all
    }

    /// The graph of a first term, unless the domain's guards rule it out.
    fn graph(
        &self,
        system: SystemId,
        domain: &Domain<'_>,
        term: &Term,
    ) -> Result<Option<Graph>, Limit> {
        if let Some(clause) = domain.guards
            && !matches!(
                within_limits(self.lab.probe(clause, std::slice::from_ref(term)))?,
                Some(Probe::Applies(_))
            )
        {
            return Ok(None);
        }
        Graph::new(self.lab, system, &domain.ty, term, Bounds::USUAL).map(Some)
    }

    fn campaign(
        &self,
        system: SystemId,
        domain: &Domain<'_>,
        proofs: &Proofs,
        effort: Effort,
        inquiries: &mut [&mut Inquiry<'_>],
        fired: &mut IndexMap<RuleId, u64>,
    ) -> Result<(), Limit> {
        let (lab, signature, ty) = (self.lab, self.lab.signature(), &domain.ty);
        let template =
            Template::new(vec![domain.shape.clone()], std::slice::from_ref(ty), signature);
        let clauses: Vec<_> =
            fired.keys().map(|&rule| &lab.program[rule].clause).chain(domain.guards).collect();
        let carriers =
            if domain.is_game { self.carriers.clone() } else { self.carriers.unambiguous(lab) };
        let mut generator = self.generator(carriers, &clauses);
        generator.aim_at(proofs.suspects.iter().cloned());
        let aims = if domain.shape.is_var() { generator.aims(ty).to_vec() } else { Vec::new() };

        let mut failures: Vec<Option<(Vec<Term>, Counterexample)>> = vec![None; inquiries.len()];
        let mut test = |values: &[Term], term: &Term| {
            let Some(graph) = self.graph(system, domain, term)? else { return Ok(Trial::Outside) };
            graph.rules().for_each(|rule| fired[&rule] += 1);
            let used: IndexSet<_> =
                graph.rules().filter_map(|it| fired.get_index_of(&it)).collect();
            let (judge, mut is_open, mut has_failed) =
                (Judge::new(lab, system, ty, &graph), false, false);
            for (inquiry, failure) in inquiries.iter_mut().zip(&mut failures) {
                if failure.is_none() && inquiry.finding.verdict != Verdict::Refuted {
                    let is_patient =
                        inquiry.finding.example.is_none() && proofs.termination.is_none();
                    let fault =
                        judge.judge(inquiry.question, is_patient)?.count_in(&mut inquiry.finding);
                    *failure = fault.map(|fault| (values.to_vec(), fault));
                    is_open |= failure.is_none();
                    has_failed |= failure.is_some()
                        && !inquiry.is_denial
                        && inquiry.finding.weight == Weight::Required;
                }
            }
            Ok(match is_open && !(has_failed && self.plan.fail_fast) {
                true => Trial::Firing(used.into_iter().collect()),
                false => Trial::Enough,
            })
        };
        let instance = |values: &[Term]| template.fill(&lab.vocabulary, values).remove(0);
        let extent = match self.plan.case {
            None => generator
                .search(&template.holes, &aims, effort, |values| test(values, &instance(values)))?,
            Some(query) => {
                if ty.is_instance_of(&query.ty)
                    && let Some(term) = within_limits(lab.run(|engine| engine.normalise(query)))?
                {
                    test(&[], &term)?;
                }
                Extent::Sample(1)
            }
        };

        let extent = if domain.is_instance { extent.min(Extent::Restricted) } else { extent };
        for (inquiry, failure) in inquiries.iter_mut().zip(failures) {
            inquiry.extent = inquiry.extent.min(extent);
            let Some(failure) = failure else { continue };
            let fails = |values: &[Term]| {
                let Some(graph) = self.graph(system, domain, &instance(values))? else {
                    return Ok(None);
                };
                Judge::new(lab, system, ty, &graph)
                    .judge(inquiry.question, false)
                    .map(Judgement::into_fault)
            };
            let mut example = match self.plan.case {
                None => generator.shrink(&template.holes, failure, fails)?,
                Some(_) => failure.1,
            };
            // The term alone may not show its type, and `check --term` tries it at each instance.
            if let (true, Replay::Explore(_, term)) = (domain.is_instance, &example.replay) {
                example.replay = Replay::Case(system, term.clone());
            }
            inquiry.finding.refute(example);
        }
        Ok(())
    }

    fn conclude(&self, inquiry: Inquiry<'_>, proofs: &Proofs) -> Option<Finding> {
        let Inquiry { question, is_denial, extent, was_dropped, mut finding, .. } = inquiry;
        let proof = match question {
            Question::Has(Property::Termination) => proofs.termination,
            Question::Has(Property::Confluence | Property::UniqueNormalForms) => {
                proofs.confluence.as_deref()
            }
            Question::Has(Property::LocalConfluence) => proofs.local_confluence.as_deref(),
            _ => None,
        };
        let is_refuted = finding.verdict == Verdict::Refuted;
        debug_assert!(
            !is_refuted || proof.is_none(),
            "{} is both proved and refuted",
            finding.name
        );
        // One case says nothing of a claim that is not for it, or that needs some other case.
        let is_beside =
            self.plan.case.is_some() && (is_denial || finding.cases + finding.undecided == 0);
        if !is_refuted && (was_dropped || is_beside) {
            return None;
        } else if let Some(proof) = proof.filter(|_| !is_refuted) {
            finding.prove(proof);
        }
        finding.conclude(extent);
        if question == Question::Has(Property::LocalConfluence) && finding.reason.is_none() {
            finding.reason.clone_from(&proofs.remark);
        }
        if is_denial {
            (finding.verdict, finding.reason) = match finding.verdict {
                Verdict::Refuted => (Verdict::Proved, Some("by this example".into())),
                Verdict::Proved => (
                    Verdict::Refuted,
                    finding.reason.map(|why| format!("it has the property: {why}")),
                ),
                _ => (Verdict::Unknown, Some("no example was found".into())),
            };
        }
        Some(finding)
    }
}
