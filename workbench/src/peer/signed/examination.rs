//! The fixed questions whose answers are no base: does each algorithm work, is a forged or changed
//! request refused, and are a signer's other fields right?

use sigdiff_core::{Profile, Role, Rule, Standing};

use super::changes::{self, Act, Change, Gravity};
use super::dress::{BODY, Dressed, base_under};
use super::faults::Fault;
use super::habits::{Effort, Habits, Mistake};
use super::opening::{Opening, ask_repeatedly, find_mistake, with_param};
use super::signer::Sent;
use super::terms::{FEATURES, Terms};
use super::{Memory, Seen, SignedLink, Wire};
use crate::case::sketch::{Edit, PLAIN_PARAMS, Sketch, key_of};
use crate::case::{Answer, Case, Input, Op, Signed, core_answer};
use crate::generate::ordinary_case;
use crate::judge::standing_of_change;
use crate::peer::{Link as _, Told};
use crate::readings::{Applied, Derivation};
use crate::signing::Algorithm;
use crate::store::{Kind, Ordinary};
use crate::support::error::Error;

/// How many ordinary requests the share of a failing algorithm, or of a fault, is counted over.
const ORDINARY_SAMPLE: u64 = 100;
/// No trait's name starts like these.
const CAUSES: [&str; 5] = ["algorithm:", "must-refuse:", "should-accept:", "refuses:", "signer:"];

#[derive(Default)]
pub(crate) struct Examination {
    pub failures: Vec<Failure>,
    /// The questions that it answered.
    pub compared: u64,
    /// The algorithm of every case that names none.
    pub algorithm: &'static str,
}

/// A wrong answer: a finding, with its part of a behaviour.
pub(crate) struct Failure {
    pub cause: String,
    /// The named cases that show it.
    pub names: Vec<String>,
    /// The same for lapses that one change to the code would end.
    pub behaviour: String,
    pub title: String,
    pub mend: String,
    /// The names of those that account for it.
    pub readings: Vec<String>,
    pub kind: Kind,
    pub rule: Option<Rule>,
    pub standing: Standing,
    pub count: u64,
    pub ordinary: Ordinary,
    pub case: Case,
    /// The other request that a signature covers.
    pub partner: Option<Case>,
    pub expected: Answer,
    pub actual: Answer,
}

struct Examiner<'a> {
    wire: Wire<'a>,
    opening: &'a Opening,
    start: &'a Case,
    memory: &'a mut Memory,
    result: Examination,
}

impl Failure {
    /// Whether a stored cause is one of these, and so none of attribution's.
    pub fn has_cause(cause: &str) -> bool {
        CAUSES.iter().any(|start| cause.starts_with(start))
    }

    fn new(cause: String, title: String, case: Case, actual: Answer) -> Self {
        let kind = match actual {
            Answer::Ok(_) => Kind::Differs,
            Answer::Crash(_) | Answer::Died(_) => Kind::Crash,
            Answer::Timeout(_) => Kind::Timeout,
            _ => Kind::Rejects,
        };
        Self {
            behaviour: cause.clone(),
            names: vec![cause.clone()],
            cause,
            title,
            mend: String::new(),
            readings: Vec::new(),
            kind,
            rule: None,
            standing: Standing::Open,
            count: 1,
            ordinary: Ordinary::default(),
            partner: None,
            expected: core_answer(&case),
            case,
            actual,
        }
    }
}

impl SignedLink {
    /// Call it after the run's other cases, whose faults it reports too.
    pub fn examine(
        &self,
        op: Op,
        profile: Profile,
        _answers: &[(String, Case, Told)],
    ) -> Result<Examination, Error> {
        let side = self.side(op, profile)?;
        let memory = &mut *side.memory();
        let result =
            Examination { algorithm: memory.habits.algorithm.name(), ..Default::default() };
        let Some(start) = &side.opening.start else { return Ok(result) };
        let mut examiner =
            Examiner { wire: self.wire(), opening: &side.opening, start, memory, result };
        let usable = examiner.algorithms(&self.algorithms(profile)?)?;
        match op {
            Op::Sign => examiner.faults()?,
            _ => examiner.changes(&usable)?,
        }
        Ok(examiner.result)
    }

    /// What the peer was not compared on, in sentences. It sends nothing once the terms are known.
    pub fn notes(&self, op: Op, profile: Profile) -> Vec<String> {
        let notes =
            self.side(op, profile).map(|it| it.opening.terms.notes(&self.info().requires, profile));
        notes.unwrap_or_default().iter().map(|note| format!("`{op}` {note}")).collect()
    }

    /// One row for each check. It sends nothing once the terms are known.
    pub fn checklist(
        &self,
        _op: Op,
        _profile: Profile,
        _answers: &[(String, Case, Told)],
    ) -> Vec<crate::store::CheckResult> {
        Vec::new()
    }

    /// The titles of the lapses that a case shows.
    pub fn lapses_on(&self, case: &Case) -> Result<Vec<String>, Error> {
        if case.signed.is_none() || !self.info().offers(case) {
            return Ok(Vec::new());
        }
        let mut habits = self.side(case.op(), case.profile)?.memory().habits.clone();
        let faults = self.wire().ask_one(case, &mut habits, Effort::Habits)?.faults;
        let mut titles =
            Vec::from_iter(faults.iter().map(|it| it.row(case.profile).title.to_owned()));
        let Examination { failures: lapses, algorithm, .. } =
            self.examine(case.op(), case.profile, &[])?;
        for mut lapse in lapses {
            lapse.case.signed.iter_mut().for_each(|it| _ = it.alg.get_or_insert(algorithm.into()));
            if lapse.case == *case && !titles.contains(&lapse.title) {
                titles.push(lapse.title);
            }
        }
        Ok(titles)
    }
}

impl Examiner<'_> {
    /// Returns the habits under which each algorithm works, for those that do at all.
    fn algorithms(&mut self, offered: &[Algorithm]) -> Result<Vec<Habits>, Error> {
        let (op, mut usable, mut failed) = (self.start.op(), Vec::new(), Vec::new());
        for &algorithm in offered {
            let mut habits = self.memory.habits.with(algorithm, None);
            let case = with_alg(&self.opening.terms.fit(&with_param(self.start, "alg")), algorithm);
            let seen = ask_repeatedly(self.wire, &case, &mut habits)?;
            if let Answer::Skip(_) = seen.answer {
                continue;
            }
            self.result.compared += 1;
            if seen.holds() {
                self.memory.note(&case, &seen.faults);
                usable.push(habits);
                continue;
            }
            let ordinary = self.share(&mut habits, |seen| !seen.holds())?;
            let mistake = find_mistake(self.wire, &case, &habits)?;
            usable.extend(
                mistake.iter().map(|mistake| habits.with(algorithm, Some(mistake.clone()))),
            );
            failed.push((algorithm, mistake, case, seen.answer, ordinary));
        }
        for (algorithm, mistake, case, answer, ordinary) in failed.clone() {
            let name = |mistake: &Option<Mistake>| mistake.as_ref().map(|it| it.name.clone());
            let alike = failed.iter().filter(|(_, other, ..)| name(other) == name(&mistake));
            let mut families = Vec::from_iter(alike.map(|(algorithm, ..)| family(*algorithm)));
            families.dedup();
            let title = title_of_algorithm(op, algorithm, &families.join(", "), mistake.as_ref());
            let mut lapse = Failure::new(format!("algorithm:{algorithm}"), title, case, answer);
            // RFC 9421 3.3 says how each algorithm signs and verifies.
            (lapse.standing, lapse.ordinary) = (Standing::Required, ordinary);
            if let Some(Mistake { name, what, mend }) = mistake {
                lapse.behaviour = behaviour_of_mistake(op, &name);
                (lapse.readings, lapse.mend) = (name.split('+').map(String::from).collect(), mend);
                if op == Op::Sign {
                    lapse.actual = Answer::described(&format!("a signature that {what}"));
                }
            }
            self.result.failures.push(lapse);
        }
        Ok(usable)
    }

    fn faults(&mut self) -> Result<(), Error> {
        // A feature that it leaves out counts as unsupported, so no other case has it.
        let terms = Terms { unsupported: Default::default(), ..self.opening.terms.clone() };
        let whole = Opening { terms, start: self.opening.start.clone() };
        let with_all = PLAIN_PARAMS
            .map(key_of)
            .into_iter()
            .fold(self.start.clone(), |case, key| with_param(&case, key));
        let with_all = self.opening.terms.fit(&with_all);
        let absent: &[_] = &[Edit::Cover("\"@method\""), Edit::Cover("\"x-absent\"")];
        let features = FEATURES.iter().map(|&(_, edits)| edits).chain([absent]);
        let features = features.filter_map(|edits| whole.start_with(edits));
        for case in features.chain([with_all.clone()]) {
            let seen = self.wire.ask_one(&case, &mut self.memory.habits, Effort::Habits)?;
            self.memory.note(&case, &seen.faults);
        }
        if let [Some(one), Some(other)] = [self.nonce_for(&with_all)?, self.nonce_for(&with_all)?]
            && one == other
        {
            self.memory.note(&with_all, &[Fault::NonceRepeated]);
        }
        for (fault, (case, count)) in self.memory.faults.clone() {
            let row = fault.row(case.profile);
            let ordinary = match fault {
                Fault::LeftOut | Fault::NonceRepeated => Ordinary::default(),
                _ => self
                    .share(&mut self.memory.habits.clone(), |seen| seen.faults.contains(&fault))?,
            };
            let actual = Answer::described(&format!(
                "it {}{}",
                row.title[..1].to_lowercase(),
                &row.title[1..]
            ));
            let lapse = Failure::new(behaviour_of_fault(row.name), row.title.into(), case, actual);
            let (mend, rule, standing) = (row.mend.into(), row.rule, row.standing);
            self.result.failures.push(Failure { mend, rule, standing, count, ordinary, ..lapse });
        }
        Ok(())
    }

    fn nonce_for(&self, case: &Case) -> Result<Option<String>, Error> {
        let Ok(dressed) = Dressed::new(self.wire, case, self.memory.habits.algorithm) else {
            return Ok(None);
        };
        let answer = dressed.to_sign().map(|request| self.wire.send_one(request)).transpose()?;
        let fields = answer.as_ref().and_then(|answer| answer.output()?.headers.as_deref());
        Ok(fields.and_then(|fields| Sent::of(&dressed, fields).ok()?.signature.param("nonce")))
    }

    fn changes(&mut self, usable: &[Habits]) -> Result<(), Error> {
        for habits in usable {
            for change in changes::forgeries() {
                self.change(&change, &mut habits.clone())?;
            }
        }
        // A verifier that takes any key's signature takes any change too.
        let usual = self.memory.habits.algorithm.name();
        let checks_nothing = self.result.failures.iter().any(|lapse| {
            let signed = lapse.case.signed.as_deref().cloned().unwrap_or_default();
            lapse.kind == Kind::Collision
                && signed.change.as_deref() == Some(changes::BY_OTHER_KEY)
                && signed.alg.as_deref() == Some(usual)
        });
        let mut others = changes::others();
        if checks_nothing {
            others.retain(|change| {
                change.gravity != Gravity::Harmful && change.check != "alg-agrees"
            });
            let forged =
                self.result.failures.iter_mut().filter(|lapse| lapse.kind == Kind::Collision);
            forged.for_each(|lapse| lapse.behaviour = behaviour_of_check(changes::SIGNATURE));
        }
        others.extend(
            self.opening.terms.unsupported.contains("expires").then(changes::old_without_expiry),
        );
        others.iter().try_for_each(|change| self.change(change, &mut self.memory.habits.clone()))
    }

    /// A change counts only where the same request is accepted without it.
    fn change(&mut self, change: &Change, habits: &mut Habits) -> Result<(), Error> {
        let (needs, edits) = &change.needs;
        let (is_adcp, cause) =
            (self.start.profile.is_adcp(), format!("must-refuse:{}", change.name));
        let is_moot = self.opening.terms.unsupported.contains(needs)
            || (change.gravity == Gravity::OfAdcp && !is_adcp)
            || self.result.failures.iter().any(|lapse| lapse.cause == cause);
        let Some(mut case) = self.opening.start_with(edits).filter(|_| !is_moot) else {
            return Ok(());
        };
        if PLAIN_PARAMS.map(key_of).contains(needs) {
            case = with_param(&case, needs);
        }
        let case = with_alg(&case, habits.algorithm);
        let answer = change.act.put_to(self.wire, &case, habits)?;
        let Some((answer, known)) = answer.filter(|(answer, _)| !matches!(answer, Answer::Skip(_)))
        else {
            return Ok(());
        };
        self.result.compared += 1;
        if let Answer::Reject { .. } = answer {
            return Ok(());
        }
        let signed = Signed {
            alg: Some(habits.algorithm.name().into()),
            change: Some(change.name.clone()),
            as_written: false,
        };
        let mut lapse = Failure::new(
            cause,
            format!("Accepts {}", change.what),
            case.with_signed(signed),
            answer,
        );
        if lapse.kind.is_failure() {
            let verb = if lapse.kind == Kind::Crash { "Throws" } else { "Hangs" };
            lapse.title = format!("{verb} on {}, where it should refuse", change.what);
            lapse.behaviour = behaviour_of_check(&lapse.kind.to_string());
        } else {
            (lapse.behaviour, lapse.mend) =
                (behaviour_of_check(&change.check), change.mend().into());
            lapse.standing = standing_of_change(&lapse.case);
            lapse.kind = Kind::Accepts;
            if change.gravity == Gravity::Harmful {
                let (partner, readings) = self.partner(change.act, &case, habits, known)?;
                (lapse.kind, lapse.partner) = (Kind::Collision, Some(partner));
                lapse.rule = readings.iter().find_map(|applied| applied.reading().rule);
                lapse.readings = readings.iter().map(|applied| applied.name().into()).collect();
            } else if let Act::Body(change) = change.act
                && self.wire.transport.has_no_caller()
            {
                lapse.case = with_body(&lapse.case, BODY.into());
                (lapse.kind, lapse.partner) =
                    (Kind::Collision, Some(with_body(&case, change(BODY))));
                lapse.mend = "Hash the body as it arrived, and compare with Content-Digest.".into();
            }
        }
        self.result.failures.push(lapse);
        Ok(())
    }

    /// The request as it arrived, and the readings under which its base is the one that was signed.
    fn partner(
        &self,
        act: Act,
        case: &Case,
        habits: &mut Habits,
        known: Vec<Applied>,
    ) -> Result<(Case, Vec<Applied>), Error> {
        let Act::After(change) = act else { return Ok((case.clone(), Vec::new())) };
        let mut sketch = Sketch::of(case);
        change(&mut sketch);
        let partner = sketch.to_case();
        // Asked as it is, the partner is signed under the peer's own reading of it.
        let mut readings =
            [known, self.wire.ask_one(&partner, habits, Effort::Quick)?.readings].concat();
        let [one, other] = [case, &partner].map(Derivation::of);
        let collide =
            |readings: &[Applied]| base_under(&one, readings) == base_under(&other, readings);
        if !collide(&readings) {
            return Ok((partner, Vec::new()));
        }
        for position in (0..readings.len()).rev() {
            let others = [&readings[..position], &readings[position + 1..]].concat();
            if collide(&others) {
                readings = others;
            }
        }
        Ok((partner, readings))
    }

    /// Of a sample of ordinary requests, signed with the algorithm of `habits`.
    fn share(&self, habits: &mut Habits, fails: impl Fn(&Seen) -> bool) -> Result<Ordinary, Error> {
        let (op, profile, mut share) = (self.start.op(), self.start.profile, Ordinary::default());
        for number in 0..ORDINARY_SAMPLE {
            let case = self.opening.terms.fit(&ordinary_case(number, op, profile, &[Role::Signer]));
            let seen = self.wire.ask_one(&case, habits, Effort::Habits)?;
            if !matches!(seen.answer, Answer::Skip(_)) {
                (share.failed, share.of) = (share.failed + u64::from(fails(&seen)), share.of + 1);
            }
            if seen.answer.is_fatal() {
                break;
            }
        }
        Ok(share)
    }
}

pub(super) fn named_cases(side: &super::Side, algorithms: &[Algorithm]) -> Vec<(String, Case)> {
    let (opening, usual) = (&side.opening, side.first_habits.algorithm);
    let Some(start) = &opening.start else { return Vec::new() };
    let mut all = Vec::new();
    for Change { name, needs: (needs, edits), gravity, .. } in
        changes::forgeries().into_iter().chain(changes::others())
    {
        let is_moot = start.op() == Op::Sign
            || opening.terms.unsupported.contains(needs)
            || (gravity == Gravity::OfAdcp && !start.profile.is_adcp());
        let Some(mut case) = opening.start_with(&edits).filter(|_| !is_moot) else { continue };
        if PLAIN_PARAMS.map(key_of).contains(&needs) {
            case = with_param(&case, needs);
        }
        let signed = Signed {
            alg: Some(usual.name().into()),
            change: Some(name.clone()),
            as_written: false,
        };
        all.push((format!("must-refuse:{name}"), case.with_signed(signed)));
    }
    let plain = opening.terms.fit(&with_param(start, "alg"));
    all.extend(algorithms.iter().map(|&it| (format!("algorithm:{it}"), with_alg(&plain, it))));
    all
}

pub(super) fn behaviour_of_mistake(op: Op, name: &str) -> String {
    format!("algorithm:{op}-{name}")
}

pub(super) fn behaviour_of_fault(name: &str) -> String {
    format!("signer:{name}")
}

fn behaviour_of_check(name: &str) -> String {
    format!("must-refuse:{name}")
}

pub(super) fn with_alg(case: &Case, algorithm: Algorithm) -> Case {
    case.with_signed(Signed { alg: Some(algorithm.name().into()), ..Signed::default() })
}

fn with_body(case: &Case, body: String) -> Case {
    let mut case = case.clone();
    if let Input::Base(input) = &mut case.input {
        input.message.body = Some(body);
    }
    case
}

fn title_of_algorithm(
    op: Op,
    algorithm: Algorithm,
    families: &str,
    mistake: Option<&Mistake>,
) -> String {
    match (op, mistake) {
        (Op::Sign, Some(Mistake { what, .. })) => {
            format!("With {families}, its signature {what}")
        }
        (_, Some(Mistake { what, .. })) => {
            format!("Refuses {families} signatures in the RFC's format, and wants one that {what}")
        }
        (Op::Sign, None) => format!("Makes no valid signature with {algorithm}"),
        (_, None) => format!("Accepts no valid signature with {algorithm}"),
    }
}

fn family(algorithm: Algorithm) -> &'static str {
    match algorithm {
        Algorithm::Ed25519 => "Ed25519",
        Algorithm::EcdsaP256Sha256 | Algorithm::EcdsaP384Sha384 => "ECDSA",
        Algorithm::RsaPssSha512 => "RSA-PSS",
        Algorithm::RsaV15Sha256 => "RSA v1.5",
        Algorithm::HmacSha256 => "HMAC",
    }
}
