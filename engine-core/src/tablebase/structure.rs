//! Finding damage in a table by what its format says twice.
//!
//! A file has up to eight parts, one for each side to move and file of the leading pawn. A part is
//! a row of blocks of Huffman symbols, each of which stands for a run of values. How many values
//! a block holds follows from its symbols, from a list of sizes, and from an index into the row.

const HAS_PAWNS: u8 = 2;
const HAS_TWO_SIDES: u8 = 1;
const IS_MAPPED: u8 = 2;
const HAS_WIDE_MAP: u8 = 16;
const IS_CONSTANT: u8 = 128;
/// Stands for the second half of a symbol that is one value.
const NO_SYMBOL: usize = 0xfff;
const LONGEST_WORD: usize = 32;
/// The most values of a symbol, and of a block.
const LONGEST_RUN: usize = 256;
const MOST_VALUES: usize = 1 << 16;
const ALIGNMENT: usize = 64;

/// Whether a file, without its checksum, agrees with itself.
pub(super) fn is_consistent(file: &[u8], is_wdl: bool, has_opposed_pawns: bool) -> bool {
    check(&mut Reader { file, at: 4 }, is_wdl, has_opposed_pawns).is_some()
}

fn check(reader: &mut Reader<'_>, is_wdl: bool, has_opposed_pawns: bool) -> Option<()> {
    let mut parts = Vec::new();
    let mut map_widths = Vec::new();
    for positions in position_counts(reader, is_wdl, has_opposed_pawns)? {
        let flags = reader.number(1)? as u8;
        if flags & IS_CONSTANT == 0 {
            parts.push(Part::read(reader, positions)?);
        } else {
            reader.take(1)?;
        }
        if !is_wdl && flags & IS_MAPPED != 0 {
            map_widths.push(if flags & HAS_WIDE_MAP == 0 { 1 } else { 2 });
        }
    }
    for width in map_widths {
        reader.align(width);
        // Wins and losses, in time or not, each have a map.
        for _ in 0..4 {
            let entries = reader.number(width)?;
            reader.take(entries * width)?;
        }
    }
    reader.align(2);
    for part in &mut parts {
        part.index = reader.take(6 * part.positions.div_ceil(part.stride))?;
    }
    for part in &mut parts {
        part.sizes = reader.take(2 * (part.blocks + part.spare_sizes))?;
    }
    for part in &parts {
        reader.align(ALIGNMENT);
        part.check(reader.take(part.blocks.checked_mul(part.block_bytes)?)?)?;
    }
    reader.align(ALIGNMENT);
    (reader.at == reader.file.len()).then_some(())
}

/// How many positions each part holds, by its order of the pieces.
fn position_counts(
    reader: &mut Reader<'_>,
    is_wdl: bool,
    has_opposed_pawns: bool,
) -> Option<Vec<usize>> {
    let flags = reader.number(1)? as u8;
    let has_pawns = flags & HAS_PAWNS != 0;
    let sides = 1 + u8::from(is_wdl && flags & HAS_TWO_SIDES != 0);
    let mut counts = Vec::new();
    for pawn_file in 0..if has_pawns { 4 } else { 1 } {
        reader.take(1 + usize::from(has_opposed_pawns))?;
        let listed = reader.take(usize::from(flags >> 4))?;
        for side in 0..sides {
            let pieces: Vec<u8> = listed.iter().map(|both| both >> (4 * side) & 15).collect();
            counts.push(placements(&pieces, has_pawns.then_some(pawn_file))?);
        }
    }
    reader.align(2);
    Some(counts)
}

/// The ways to place these pieces, up to symmetry. Like pieces stand together, and pawns first.
fn placements(pieces: &[u8], pawn_file: Option<usize>) -> Option<usize> {
    let copies = |piece: &u8| pieces.iter().filter(|&other| other == piece).count();
    let (mut placed, mut ways) = match pawn_file {
        Some(file) => {
            let pawns = copies(pieces.first()?);
            // The other pawns of its colour stand no nearer the edge than the leading one.
            let ranks = (0..6).map(|rank| choose(47 - 12 * file - 2 * rank, pawns - 1));
            (pawns, ranks.sum())
        }
        None if pieces.iter().filter(|piece| copies(piece) == 1).count() >= 3 => (3, 31_332),
        None => (2, 462),
    };
    for group in pieces.get(placed..)?.chunk_by(u8::eq) {
        let squares = if group[0] & 7 == 1 { 48 } else { 64 };
        ways = choose(squares - placed, group.len()).checked_mul(ways)?;
        placed += group.len();
    }
    Some(ways)
}

fn choose(from: usize, count: usize) -> usize {
    (0..count).fold(1, |ways: usize, taken| {
        ways.saturating_mul(from.saturating_sub(taken)) / (taken + 1)
    })
}

struct Part<'a> {
    positions: usize,
    block_bytes: usize,
    blocks: usize,
    /// The index has an entry for the middle of each stretch of so many positions.
    stride: usize,
    /// The last entry may point past the last block.
    spare_sizes: usize,
    code: Code,
    index: &'a [u8],
    sizes: &'a [u8],
}

impl Part<'_> {
    fn read(reader: &mut Reader<'_>, positions: usize) -> Option<Self> {
        Some(Self {
            positions,
            block_bytes: 1_usize.checked_shl(reader.number(1)? as u32)?,
            stride: 1_usize.checked_shl(reader.number(1)? as u32)?,
            spare_sizes: reader.number(1)?,
            blocks: reader.number(4)?,
            code: Code::read(reader)?,
            index: &[],
            sizes: &[],
        })
    }

    fn check(&self, data: &[u8]) -> Option<()> {
        let mut starts = vec![0];
        for (block, size) in self.sizes.chunks(2).enumerate() {
            starts.push(starts[block] + little_endian(size) + 1);
        }
        for (block, bytes) in data.chunks(self.block_bytes).enumerate() {
            let values = starts[block + 1] - starts[block];
            let (excess, spare_bits) = self.code.decode(bytes, values)?;
            // A block that is out of room may end on a symbol that has more values than it needs.
            let is_full = spare_bits < LONGEST_WORD;
            let may_end_early = values > MOST_VALUES - LONGEST_RUN || block + 1 == self.blocks;
            (is_full || may_end_early && excess == 0).then_some(())?;
        }
        for (stretch, entry) in self.index.chunks(6).enumerate() {
            let position = starts.get(little_endian(&entry[..4]))? + little_endian(&entry[4..]);
            (position == stretch * self.stride + self.stride / 2).then_some(())?;
        }
        (starts[self.blocks] >= self.positions).then_some(())
    }
}

/// A canonical Huffman code, in which longer words have lower numbers.
struct Code {
    /// From the shortest words to the longest.
    lengths: Vec<WordLength>,
    /// How many values each symbol stands for.
    runs: Vec<usize>,
}

struct WordLength {
    bits: usize,
    first_word: u64,
    first_symbol: usize,
}

impl Code {
    fn read(reader: &mut Reader<'_>) -> Option<Self> {
        let (longest, shortest) = (reader.number(1)?, reader.number(1)?);
        (1 <= shortest && longest <= LONGEST_WORD).then_some(())?;
        let mut lengths = Vec::new();
        for bits in shortest..=longest {
            lengths.push(WordLength {
                bits,
                first_word: 0,
                first_symbol: reader.number(2)?,
            });
        }
        for longer in (1..lengths.len()).rev() {
            let (shorter, longer) = lengths[longer - 1..].split_first_mut()?;
            let words = shorter.first_symbol.checked_sub(longer[0].first_symbol)?;
            shorter.first_word = (longer[0].first_word + words as u64) / 2;
        }

        let symbols = reader.number(2)?;
        let halves = reader.take(3 * symbols)?;
        reader.align(2);
        let mut runs = vec![0; symbols];
        for symbol in 0..symbols {
            run_of(symbol, halves, &mut runs, u8::MAX)?;
        }
        Some(Self { lengths, runs })
    }

    /// Reads symbols until they stand for `values`, after which only zeros may follow. Returns
    /// how many values they have in excess, and how many bits are left.
    fn decode(&self, block: &[u8], values: usize) -> Option<(usize, usize)> {
        let mut bytes = block.iter();
        let (mut window, mut known, mut decoded) = (0_u64, 0, 0);
        while decoded < values {
            while known <= 56
                && let Some(&byte) = bytes.next()
            {
                window |= u64::from(byte) << (56 - known);
                known += 8;
            }
            let (bits, symbol) = self.lengths.iter().find_map(|length| {
                let rank = (window >> (64 - length.bits)).checked_sub(length.first_word)?;
                Some((length.bits, length.first_symbol + rank as usize))
            })?;
            decoded += self.runs.get(symbol)?;
            known = usize::checked_sub(known, bits)?;
            window <<= bits;
        }
        let spare_bits = known + 8 * bytes.len();
        (window == 0 && bytes.all(|&byte| byte == 0)).then_some((decoded - values, spare_bits))
    }
}

/// A symbol is one value or two symbols. `runs` is 0 for those not yet worked out.
fn run_of(symbol: usize, halves: &[u8], runs: &mut [usize], depth: u8) -> Option<usize> {
    if *runs.get(symbol)? == 0 {
        let both = little_endian(&halves[3 * symbol..][..3]);
        let mut run = |half| run_of(half, halves, runs, depth.checked_sub(1)?);
        runs[symbol] = match both >> 12 {
            NO_SYMBOL => 1,
            second => run(both & 0xfff)? + run(second)?,
        };
    }
    Some(runs[symbol]).filter(|&run| run <= LONGEST_RUN)
}

struct Reader<'a> {
    file: &'a [u8],
    at: usize,
}

impl<'a> Reader<'a> {
    fn take(&mut self, bytes: usize) -> Option<&'a [u8]> {
        let taken = self.file.get(self.at..)?.get(..bytes)?;
        self.at += bytes;
        Some(taken)
    }

    fn number(&mut self, bytes: usize) -> Option<usize> {
        self.take(bytes).map(little_endian)
    }

    fn align(&mut self, bytes: usize) {
        self.at = self.at.next_multiple_of(bytes);
    }
}

fn little_endian(bytes: &[u8]) -> usize {
    let highest_first = bytes.iter().rev();
    highest_first.fold(0, |number, &byte| number << 8 | usize::from(byte))
}
