// A mixture of ordinary ES5. The argument is the number of rounds.
var state = 1;

function random(limit) {
    state = (state * 48271) % 2147483647;
    return state % limit;
}

function fibonacci(n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

function sentence(length) {
    var words = [];
    while (words.length < length) words.push(random(5000).toString(36));
    return words.join(" ");
}

function countWords(text) {
    var counts = {};
    text.split(" ").forEach(function (word) { counts["_" + word] = (counts["_" + word] || 0) + 1; });
    return Object.keys(JSON.parse(JSON.stringify(counts))).sort().length;
}

function countPrimes(limit) {
    var composite = [], found = 0;
    for (var n = 2; n < limit; n++) {
        if (composite[n]) continue;
        found++;
        for (var multiple = n * n; multiple < limit; multiple += n) composite[multiple] = true;
    }
    return found;
}

for (var round = 0; round < Number(scriptArgs[0]); round++) {
    var text = sentence(2000);
    print(fibonacci(21), countWords(text), countPrimes(15000), text.replace(/[a-f]+(\d)/g, "$1").length);
}
